#include <fmt/core.h>

#include <algorithm>

#include "core/log.h"
#include "core/text.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/journal/history.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/live/added_rules.h"
#include "edge-agent/replay/replay.h"
#include "edge-agent/tables/table_files.h"

namespace edge::commands {
namespace {

struct ExplainOptions {
  std::string site_file;
  std::vector<std::string> rules;
  std::vector<std::string> recordings;
};

/// As the site spells them.
std::vector<std::string> rulesNamed(const std::vector<std::string>& names,
                                    const std::vector<std::string>& known) {
  std::vector<std::string> rules;
  for (const std::string& name : names) {
    const auto found = std::ranges::find_if(
        known, [&](const std::string& rule) { return equalsIgnoringCase(rule, name); });
    if (found == known.end()) {
      throw Error(fmt::format("there is no rule {}{}", quote(name), didYouMean(name, known)));
    }
    rules.push_back(*found);
  }
  return rules;
}

/// Runs the rules over the recordings, or else the last hour of history. Gives which that was.
std::string measure(const Site& site, const std::vector<std::string>& recordings,
                    Pipeline& pipeline) {
  if (!recordings.empty()) {
    tables::loadTableFiles(site, pipeline);
    replayFiles({.paths = recordings,
                 .problems = [](std::string_view line) { log::warning("{}", line); },
                 .runs_on = false},
                site, pipeline);
    return ", measured on the recording";
  }
  try {
    store::HistoryReader history({site.data_dir});
    const auto span = history.span();
    if (!span) return "";
    pipeline.rehearse(
        [&](const Catalog& catalog, Journal& reader) {
          journal::recite(history, span->newest - 1h, span->newest, catalog, reader);
        },
        span->newest, true);
    return ", measured on the end of the history";
  } catch (const Error& error) {
    log::warning("the history cannot be read: {}", error.what());
    return "";
  }
}

int explainSite(const ExplainOptions& options) {
  const Site site = loadSiteWithAddedRules(options.site_file);
  journal::Understudy understudy(site, {{.stopwatch = readStopwatch}});
  Pipeline& pipeline = understudy.pipeline;
  for (const std::string& warning : pipeline.warnings()) log::warning("{}", warning);
  std::vector<std::string> rules = pipeline.engine().ruleNames();
  if (!options.rules.empty()) rules = rulesNamed(options.rules, rules);
  if (rules.empty()) log::warning("the site has no rules");
  for (const std::string& rule : rules) {
    std::string plan = pipeline.engine().explain(rule);
    if (plan.ends_with('\n')) plan.pop_back();
    if (&rule != &rules.front()) printLine("");
    printLine(plan);
  }
  if (rules.empty() || !options.rules.empty()) return 0;
  const std::string source = measure(site, options.recordings, pipeline);
  fmt::print("\nplacement on up to {} worker{}{}\n{}", site.workers, site.workers == 1 ? "" : "s",
             source, pipeline.engine().explainPlacement(site.workers));
  return 0;
}

}  // namespace

void declareExplain(Command command) {
  auto options = std::make_shared<ExplainOptions>();
  command.add("SITE", options->site_file, "The site file");
  command.add("[RULE]", options->rules, "Rules to explain; by default all, in the order they run");
  command.add("--recording", options->recordings,
              "Measure the rules on these, instead of on history");
  command.onRun([options] { return explainSite(*options); });
}

}  // namespace edge::commands
