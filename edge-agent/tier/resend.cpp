#include "edge-agent/tier/resend.h"

#include <algorithm>
#include <stop_token>

#include "edge-agent/journal/decoder.h"
#include "edge-agent/journal/history.h"

namespace edge::tier {
namespace {

/// Large enough to catch up quickly, and no more than brokers usually allow.
constexpr std::size_t kUsualAnswerBytes = std::size_t{120} << 10;
constexpr std::size_t kRoomForTheRange = 64;

class LineCollector final : public JournalSkimmer {
 public:
  LineCollector(const Request& request, std::size_t most_bytes)
      : to(request.to), from_(request.from), most_bytes_(most_bytes) {}

  void onForwarded(Time time, std::uint64_t seq, std::string_view line) override {
    if (done.stop_requested()) return;
    first_seen = std::min(first_seen, seq);
    if (seq < from_ || time < since) return;
    if (seq <= to && !lines.empty() &&
        lines.size() + line.size() >= std::min(most_bytes_, kUsualAnswerBytes)) {
      to = seq - 1;
    }
    if (seq <= to && line.size() < most_bytes_) lines.append("\n").append(line);
    if (seq >= to) done.request_stop();
  }

  Time since = kLongAgo;
  Sequence to;
  Sequence first_seen = std::numeric_limits<Sequence>::max();
  std::string lines;
  std::stop_source done;

 private:
  Sequence from_;
  std::size_t most_bytes_;
};

}  // namespace

std::string answerFromJournal(store::HistoryReader& history, const Request& request,
                              std::size_t most_bytes) {
  const Time since = journal::latestCalendar(history).fromUtc(request.since);
  const Catalog catalog;
  // The asker's time leads to the place, unless the clock has stepped since.
  for (const Time start : {since, kLongAgo}) {
    LineCollector collector(request, most_bytes - std::min(most_bytes, kRoomForTheRange));
    if (request.from == 0) collector.since = since;
    journal::decode(history.from(start), catalog, collector, kNever, collector.done.get_token());
    if (request.from == 0 || collector.first_seen <= request.from || start == kLongAgo) {
      return formatAnswer(request.from, collector.to, collector.lines);
    }
  }
  return {};
}

}  // namespace edge::tier
