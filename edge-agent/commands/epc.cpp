#include "edge-agent/commands/commands.h"

namespace edge::commands {

void declareEpc(Command /*command*/) {}

}  // namespace edge::commands
