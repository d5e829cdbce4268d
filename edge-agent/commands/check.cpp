#include "edge-agent/commands/commands.h"

namespace edge::commands {

void declareCheck(Command /*command*/) {}

}  // namespace edge::commands
