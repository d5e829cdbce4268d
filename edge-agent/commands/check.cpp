#include <fmt/core.h>

#include "edge-agent/commands/commands.h"
#include "edge-agent/live/agent.h"

namespace edge::commands {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

int checkSite(const std::string& site_file) {
  const Site site = Site::load(site_file);
  const Agent agent(site);
  for (const std::string& warning : agent.pipeline().warnings()) {
    fmt::print(stderr, "warning: {}\n", warning);
  }
  const auto tables = [&](std::string_view noun) {
    return counted(site.settings[fmt::format("{}s", noun)].entries().size(), noun);
  };
  fmt::print("{} is valid: {}, {}, {}, {}, {}\n", site_file, tables("reader"), tables("zone"),
             tables("portal"), counted(agent.pipeline().engine().ruleNames().size(), "rule"),
             tables("uplink"));
  return 0;
}

}  // namespace

void declareCheck(Command command) {
  auto site_file = std::make_shared<std::string>();
  command.add("SITE", *site_file, "The site file");
  command.onRun([site_file] { return checkSite(*site_file); });
}

}  // namespace edge::commands
