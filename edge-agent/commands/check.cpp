#include <fmt/core.h>

#include "edge-agent/commands/commands.h"
#include "edge-agent/live/added_rules.h"
#include "edge-agent/live/site_check.h"
#include "edge-agent/wording.h"

namespace edge::commands {
namespace {

int reportOnSite(const std::string& site_file) {
  const Site site = loadSiteWithAddedRules(site_file);
  const SiteReport report = checkSite(site);
  for (const std::string& warning : report.warnings) {
    fmt::print(stderr, "warning: {}\n", warning);
  }
  for (const std::string& note : report.notes) {
    fmt::print(stderr, "note: {}\n", note);
  }
  const auto tables = [&](std::string_view noun) {
    return counted(site.settings[fmt::format("{}s", noun)].entries().size(), noun);
  };
  fmt::print("{} is valid: {}, {}, {}, {}, {}\n", site_file, tables("reader"), tables("zone"),
             tables("portal"), counted(report.rules, "rule"), tables("uplink"));
  return 0;
}

}  // namespace

void declareCheck(Command command) {
  auto site_file = std::make_shared<std::string>();
  command.add("SITE", *site_file, "The site file");
  command.onRun([site_file] { return reportOnSite(*site_file); });
}

}  // namespace edge::commands
