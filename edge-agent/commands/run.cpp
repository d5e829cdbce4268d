#include "core/log.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/live/agent.h"
#include "edge-agent/stop_signal.h"

namespace edge::commands {

void declareRun(Command command) {
  auto site_file = std::make_shared<std::string>();
  command.add("SITE", *site_file, "The site file");
  command.onRun([site_file] {
    const StopSignal stop;
    const Site site = Site::load(*site_file);
    Agent agent(site);
    for (const std::string& warning : agent.pipeline().warnings()) log::warning("{}", warning);
    agent.run(stop.token());
    return 0;
  });
}

}  // namespace edge::commands
