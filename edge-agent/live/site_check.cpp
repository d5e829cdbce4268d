#include "edge-agent/live/site_check.h"

#include <fmt/core.h>

#include "edge-agent/journal/history.h"
#include "edge-agent/live/intake.h"
#include "edge-agent/tables/table_files.h"
#include "edge-agent/tier/beacon.h"
#include "edge-agent/tier/inlet.h"
#include "transport/delivery.h"

namespace edge {
namespace {

/// Neither a rule that was added nor the port may keep the agent from its main job.
void reportOnHttp(const Site& site, SiteReport& report) {
  for (const AddedRule& rule : site.added_rules) {
    if (rule.fault.empty()) {
      report.notes.push_back(fmt::format("the rule {} was added through the API", rule.name));
    } else {
      report.warnings.push_back(
          fmt::format("{}; the added rule {} is set aside", rule.fault, rule.name));
    }
  }
  try {
    if (site.http) site.http->checkFiles();
  } catch (const Error& error) {
    const std::string what = fmt::format("[http] cannot serve: {}", error.what());
    report.warnings.emplace_back(Error(site.settings["http"].where(), what).what());
  }
}

}  // namespace

SiteReport checkSite(const Site& site) {
  Counters counters;
  journal::Understudy understudy(site);
  Pipeline& pipeline = understudy.pipeline;
  tables::loadTableFiles(site, pipeline);
  Intake(site, pipeline, counters).checkStreams(pipeline.catalog());
  transport::Delivery(site.settings["uplinks"], {site.agent_id, counters})
      .checkNames(publishedNames(site, pipeline.engine()));
  tier::uplinksToSiteServers(site);
  if (site.settings["gateways"]) tier::GatewaySettings::from(site);
  SiteReport report{pipeline.warnings(), pipeline.engine().notes(),
                    pipeline.engine().ruleNames().size()};
  reportOnHttp(site, report);
  return report;
}

std::vector<std::string> publishedNames(const Site& site, const rules::Engine& engine) {
  std::vector<std::string> names = engine.ruleNames();
  for (const Setting& name : site.settings["agent"]["forward"].items())
    names.push_back(name.text());
  return names;
}

}  // namespace edge
