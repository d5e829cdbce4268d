#pragma once

#include <stop_token>
#include <string_view>

#include "edge-agent/pipeline/pipeline.h"
#include "store/history_reader.h"

/// Running rules over the journal, apart from the agent's own.
namespace edge::journal {

/// A pipeline whose results and counts go nowhere.
class Understudy final : private Results {
  Counters counters_;

 public:
  /// Throws Error.
  explicit Understudy(const Site& site, const Pipeline::Options& options = {})
      : pipeline(site, "", *this, counters_, options) {}

  /// For tables that are newer than the history, which would otherwise pass for empty.
  void loadTableFiles(const Site& site);

  Pipeline pipeline;

 private:
  void onMessage(Time /*time*/, Message /*message*/) override {}
  void onOutput(Time /*time*/, const OutputChange& /*change*/) override {}
  void onProblem(std::string_view /*line*/) override {}
};

/// How much history a rule is given before its state counts.
Duration leadInOf(const rules::Engine& engine, std::string_view rule);

struct Recited {
  std::int64_t lost_parts = 0;
  /// False when retention has left no checkpoint at all.
  bool has_tables = true;
};

/// Tells `reader` the journal from the last checkpoint before `since`, up to `until`. Where
/// retention has taken that one, the tables come from the next.
Recited recite(store::HistoryReader& history, Time since, Time until, const Catalog& catalog,
               Journal& reader, const std::stop_token& stop = {});

/// As of the end of the journal, with no zone.
Calendar latestCalendar(store::HistoryReader& history);

}  // namespace edge::journal
