#pragma once

#include "edge-agent/commands/command_line.h"

/// Each command is one file in this folder, and one line in main.cpp.
namespace edge::commands {

void declareCheck(Command command);
void declareCommission(Command command);
void declareEpc(Command command);
void declareExplain(Command command);
void declareExport(Command command);
void declareInit(Command command);
void declareOutbox(Command command);
void declareProbe(Command command);
void declareQuery(Command command);
void declareRecord(Command command);
void declareReplay(Command command);
void declareRun(Command command);
void declareSimulate(Command command);
void declareStatus(Command command);
void declareTap(Command command);
void declareTest(Command command);

}  // namespace edge::commands
