#include "edge-agent/journal/history.h"

#include "core/log.h"
#include "edge-agent/journal/decoder.h"
#include "edge-agent/tables/table_files.h"

namespace edge::journal {
namespace {

using Start = store::HistoryReader::Start;

/// For a rule such as an alarm, whose state can rest on events of any age.
constexpr Duration kOpenEndedLeadIn = 24h;

class CalendarFinder final : public JournalSkimmer {
 public:
  void onCalendar(Time /*time*/, const Calendar& calendar) override { latest = calendar; }

  Calendar latest;
};

/// Passes on the first checkpoint as if it had been made at `time`.
class CheckpointFinder final : public JournalSkimmer {
 public:
  CheckpointFinder(Time time, Journal& reader) : time_(time), reader_(reader) {}

  void onCheckpoint(Time /*time*/, std::string_view tables) override {
    reader_.onCheckpoint(time_, tables);
  }

 private:
  Time time_;
  Journal& reader_;
};

}  // namespace

Duration leadInOf(const rules::Engine& engine, std::string_view rule) {
  return engine.reach(rule).value_or(kOpenEndedLeadIn);
}

Recited recite(store::HistoryReader& history, Time since, Time until, const Catalog& catalog,
               Journal& reader, const std::stop_token& stop) {
  // What has the very time `since` may lie before a checkpoint of that time.
  Time before = since - 1us;
  auto chunks = history.from(before, Start::kAtCheckpoint);
  std::optional<store::JournalChunk> chunk = chunks.next();
  if (!chunk) return {};
  const Time first = chunk->first;
  Recited recited;
  if (chunk->has_checkpoint && chunk->last > before) {
    // The checkpoint itself may come too late in its chunk.
    const auto earlier = history.from(first - 1us, Start::kAtCheckpoint).next();
    if (earlier && earlier->has_checkpoint) before = first - 1us;
  } else if (!chunk->has_checkpoint && first <= until) {
    while (chunk && !chunk->has_checkpoint) chunk = chunks.next();
    CheckpointFinder finder(first, reader);
    if (chunk) decode(chunk->bytes, catalog, finder);
    if (!chunk) reader.onCheckpoint(first, "");
    recited.has_tables = chunk.has_value();
  }
  recited.lost_parts =
      decode(history.from(before, Start::kAtCheckpoint), catalog, reader, until, stop);
  return recited;
}

void Understudy::loadTableFiles(const Site& site) {
  try {
    tables::loadTableFiles(site, pipeline);
  } catch (const Error& error) {
    log::warning("history is read without a table's file: {}", error.what());
  }
}

Calendar latestCalendar(store::HistoryReader& history) {
  CalendarFinder finder;
  decode(history.from(kNever, Start::kAtCheckpoint), Catalog(), finder);
  return finder.latest;
}

}  // namespace edge::journal
