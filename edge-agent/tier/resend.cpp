#include "edge-agent/tier/resend.h"

#include <algorithm>
#include <stop_token>

#include "edge-agent/journal/decoder.h"
#include "edge-agent/journal/history.h"

namespace edge::tier {
namespace {

/// Large enough to catch up quickly, and no more than brokers usually allow.
constexpr std::size_t kUsualAnswerBytes = std::size_t{120} << 10;
constexpr std::size_t kRoomForTheHead = 128;

class LineCollector final : public JournalSkimmer {
 public:
  /// `since` is the request's, on our timeline.
  LineCollector(const Request& request, Time since, std::size_t most_bytes)
      : to(request.to), from_(request.from), since_(since), most_bytes_(most_bytes) {}

  void onForwarded(Time time, std::uint64_t seq, std::string_view line) override {
    if (done.stop_requested()) return;
    first_seen = std::min(first_seen, seq);
    if (seq + 1 == from_) run_before = runOfLine(line);
    if (seq < from_ || (from_ == 0 && time < since_)) return;
    if (seq <= to && !lines.empty() &&
        lines.size() + line.size() >= std::min(most_bytes_, kUsualAnswerBytes)) {
      to = seq - 1;
    }
    if (seq <= to && line.size() < most_bytes_) lines.append("\n").append(line);
    if (seq >= to) done.request_stop();
  }

  Sequence to;
  Sequence first_seen = std::numeric_limits<Sequence>::max();
  std::string run_before;
  std::string lines;
  std::stop_source done;

 private:
  Sequence from_;
  Time since_;
  std::size_t most_bytes_;
};

}  // namespace

std::string answerFromJournal(store::HistoryReader& history, const Request& request,
                              std::size_t most_bytes) {
  const Time since = journal::latestCalendar(history).fromUtc(request.since);
  const Catalog catalog;
  // The asker's time leads to the place, unless the clock has stepped since.
  for (const Time start : {since, kLongAgo}) {
    LineCollector collector(request, since, most_bytes - std::min(most_bytes, kRoomForTheHead));
    journal::decode(history.from(start), catalog, collector, kNever, collector.done.get_token());
    const bool began_in_time = collector.first_seen == 1 || collector.first_seen < request.from;
    if (request.from == 0 || began_in_time || start == kLongAgo) {
      return formatAnswer(request.from, collector.to, collector.lines, collector.run_before);
    }
  }
  return {};
}

}  // namespace edge::tier
