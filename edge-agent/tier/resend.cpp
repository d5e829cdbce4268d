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
  /// `since` is the request's, on our timeline.
  LineCollector(const Request& request, Time since, std::size_t most_bytes)
      : to(request.to), from_(request.from), since_(since), most_bytes_(most_bytes) {}

  void onForwarded(Time time, std::uint64_t seq, std::string_view line) override {
    if (done.stop_requested()) return;
    first_seen = std::min(first_seen, seq);
    if (seq < from_ && time > since_) noteSignOfWipe(line);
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
  /// A line whose number the asker has passed, though not its time.
  std::string sign_of_wipe;
  std::string lines;
  std::stop_source done;

 private:
  void noteSignOfWipe(std::string_view line) {
    if (!sign_of_wipe.empty() || line.size() >= most_bytes_ / 2) return;
    sign_of_wipe.append("\n").append(line);
    most_bytes_ -= sign_of_wipe.size();
  }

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
    LineCollector collector(request, since, most_bytes - std::min(most_bytes, kRoomForTheRange));
    journal::decode(history.from(start), catalog, collector, kNever, collector.done.get_token());
    if (request.from == 0 || collector.first_seen <= request.from || start == kLongAgo) {
      return formatAnswer(request.from, collector.to, collector.sign_of_wipe + collector.lines);
    }
  }
  return {};
}

}  // namespace edge::tier
