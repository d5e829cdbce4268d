#include "edge-agent/commands/commands.h"

namespace edge::commands {

void declareReplay(Command /*command*/) {}

}  // namespace edge::commands
