#include "edge-agent/commands/commands.h"

namespace edge::commands {

void declareSimulate(Command /*command*/) {}

}  // namespace edge::commands
