#include "core/log.h"
#include "edge-agent/api/server.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/console/console.h"
#include "edge-agent/live/added_rules.h"
#include "edge-agent/live/agent.h"
#include "edge-agent/live/site_check.h"
#include "edge-agent/stop_signal.h"

namespace edge::commands {
namespace {

int runSite(const std::string& site_file) {
  StopSignal stop(std::nullopt, StopSignal::Hangup::kReloads);
  const Site site = loadSiteWithAddedRules(site_file);
  for (const std::string& warning : checkSite(site).warnings) log::warning("{}", warning);
  Agent agent(site);
  api::Server server(agent, {console::make});
  agent.observe(server);
  const std::jthread reloader([&](const std::stop_token& done) {
    while (stop.awaitHangup(done)) agent.reload();
  });
  agent.run(stop.token());
  return 0;
}

}  // namespace

void declareRun(Command command) {
  auto site_file = std::make_shared<std::string>();
  command.add("SITE", *site_file, "The site file");
  command.onRun([site_file] { return runSite(*site_file); });
}

}  // namespace edge::commands
