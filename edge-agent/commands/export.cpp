#include "rules/flink/export.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/log.h"
#include "core/text.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/live/added_rules.h"

namespace edge::commands {
namespace {

struct ExportOptions {
  std::string target;
  std::string site_file;
  std::vector<std::string> rules;
  std::vector<std::string> source;
  std::vector<std::string> sink;
  std::optional<Duration> lag;
  bool partial = false;
};

/// The command line splits at commas, so a piece with no `=` goes back to the value before it.
std::vector<rules::flink::Option> connectorOptions(std::string_view flag,
                                                   const std::vector<std::string>& pieces) {
  std::vector<rules::flink::Option> options;
  for (const std::string& piece : pieces) {
    if (std::ranges::any_of(piece,
                            [](char byte) { return static_cast<unsigned char>(byte) < 0x20; })) {
      throw Error(fmt::format("{} cannot hold a control character", flag));
    }
    const std::size_t equals = piece.find('=');
    if (equals == std::string::npos && !options.empty()) {
      options.back().value += "," + piece;
    } else if (equals == std::string::npos || equals == 0) {
      throw Error(fmt::format("{} takes KEY=VALUE, such as connector=filesystem", flag));
    } else {
      options.push_back({piece.substr(0, equals), piece.substr(equals + 1)});
    }
  }
  return options;
}

void warnOfUnforwarded(const Site& site, std::vector<std::string> streams) {
  for (const Setting& name : site.settings["agent"]["forward"].items()) {
    std::erase_if(streams,
                  [&](const std::string& it) { return equalsIgnoringCase(it, name.text()); });
  }
  if (streams.empty()) return;
  log::warning("the rules read streams that agent.forward lacks: {}",
               fmt::format("{}", fmt::join(streams, ", ")));
}

int exportSite(const ExportOptions& options) {
  if (options.target != "flink") {
    throw Error(
        fmt::format("there is no export to {}; the only one is flink", quote(options.target)));
  }
  rules::flink::Request request{options.rules, connectorOptions("--source", options.source),
                                connectorOptions("--sink", options.sink)};
  request.lag = options.lag.value_or(request.lag);
  const Site site = loadSiteWithAddedRules(options.site_file);
  const rules::flink::Export result =
      rules::flink::exportRules(site.rule_files, site.calendar, request);
  for (const std::string& refusal : result.refusals) fmt::print(stderr, "{}\n", refusal);
  if (result.script.empty()) {
    throw Error(result.refusals.empty() ? "the site has no rules" : "no rule translates");
  }
  if (!result.refusals.empty() && !options.partial) {
    throw Error("not every rule translates; name the rules to export, or add --partial");
  }
  if (!result.with_actions.empty()) {
    log::warning("Flink gives only the rows of these rules, and runs none of their actions: {}",
                 fmt::format("{}", fmt::join(result.with_actions, ", ")));
  }
  warnOfUnforwarded(site, result.streams);
  if (request.source.empty() || request.sink.empty()) {
    log::warning("the script lacks connectors: give --source and --sink, or edit it");
  }
  printLine(result.script);
  return 0;
}

}  // namespace

void declareExport(Command command) {
  auto options = std::make_shared<ExportOptions>();
  command.add("TARGET", options->target, "flink");
  command.add("SITE", options->site_file, "The site file");
  command.add("[RULE]", options->rules, "Rules to export; by default all");
  command.add("--source", options->source,
              "KEY=VALUE for the connector that reads forwarded lines");
  command.add("--sink", options->sink, "KEY=VALUE for each rule's connector; {rule} is its name");
  command.add("--lag", options->lag, "How far a line may be behind the newest; by default 1m");
  command.add("--partial", options->partial,
              "Export the rules that translate, even if some do not");
  command.onRun([options] { return exportSite(*options); });
}

}  // namespace edge::commands
