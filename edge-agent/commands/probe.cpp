#include "edge-agent/commands/commands.h"

namespace edge::commands {

void declareProbe(Command /*command*/) {}

}  // namespace edge::commands
