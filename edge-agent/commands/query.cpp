#include "edge-agent/history/query.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "core/clock.h"
#include "core/log.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/line_printer.h"
#include "edge-agent/live/added_rules.h"

namespace edge::commands {
namespace {

struct QueryOptions {
  std::string site_file;
  std::string text;
  std::string since;
  std::string until;
  std::int64_t limit = 0;
};

Time momentIn(std::string_view option, const std::string& text, Time otherwise) {
  if (text.empty()) return otherwise;
  if (const auto ago = parseDuration(text)) return currentUtc() - *ago;
  if (const auto time = parseTime(text)) return *time;
  throw Error(fmt::format("{}: {} is neither an age such as 24h nor a time such as {}", option,
                          quote(text), "2026-03-02T08:15:00Z"));
}

int queryHistory(const QueryOptions& options) {
  const history::Query query{options.text, momentIn("--since", options.since, kLongAgo),
                             momentIn("--until", options.until, kNever)};
  if (query.since > query.until) throw Error("--since is later than --until");
  if (options.limit < 0) throw Error("--limit cannot be negative");
  const Site site = loadSiteWithAddedRules(options.site_file);
  std::int64_t rows = 0;
  const history::Coverage coverage = history::runQuery(site, query, [&](const Json& row) {
    printLine(dumpJson(row));
    return ++rows != options.limit;
  });
  flushLines();
  if (!coverage.oldest) {
    throw Error(fmt::format("there is no history in {}: the agent has not run there",
                            quote(site.data_dir.string())));
  }
  if (query.since != kLongAgo && query.since < *coverage.oldest) {
    log::info("history begins at {}", formatTime(*coverage.oldest));
  }
  if (!coverage.has_tables) log::warning("the history is too short to say what tables held");
  if (coverage.lost_parts > 0) {
    log::warning("{} parts of the journal were damaged or removed", coverage.lost_parts);
  }
  return 0;
}

}  // namespace

void declareQuery(Command command) {
  auto options = std::make_shared<QueryOptions>();
  command.add("SITE", options->site_file, "The site file");
  command.add("SQL", options->text, "A SELECT, or a CREATE RULE to try");
  command.add("--since", options->since, "An age such as 24h, or a time; by default all history");
  command.add("--until", options->until, "The same; by default now");
  command.add("--limit", options->limit, "Stop after this many rows");
  command.onRun([options] { return queryHistory(*options); });
}

}  // namespace edge::commands
