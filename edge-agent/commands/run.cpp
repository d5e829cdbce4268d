#include "edge-agent/commands/commands.h"

namespace edge::commands {

void declareRun(Command /*command*/) {}

}  // namespace edge::commands
