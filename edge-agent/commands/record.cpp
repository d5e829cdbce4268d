#include "edge-agent/commands/commands.h"

namespace edge::commands {

void declareRecord(Command /*command*/) {}

}  // namespace edge::commands
