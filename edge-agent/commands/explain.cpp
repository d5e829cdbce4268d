#include <fmt/core.h>

#include <algorithm>

#include "core/log.h"
#include "core/text.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/replay/replay.h"

namespace edge::commands {
namespace {

struct ExplainOptions {
  std::string site_file;
  std::vector<std::string> rules;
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

int explainSite(const ExplainOptions& options) {
  const Site site = Site::load(options.site_file);
  Counters counters;
  LinePrinter unused;
  const Pipeline pipeline(site, kReplayRunId, unused, counters);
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
  return 0;
}

}  // namespace

void declareExplain(Command command) {
  auto options = std::make_shared<ExplainOptions>();
  command.add("SITE", options->site_file, "The site file");
  command.add("[RULE]", options->rules, "Rules to explain; by default all, in the order they run");
  command.onRun([options] { return explainSite(*options); });
}

}  // namespace edge::commands
