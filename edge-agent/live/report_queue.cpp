#include "edge-agent/live/report_queue.h"

#include <algorithm>
#include <utility>

namespace edge {
namespace {

/// Well over the longest that take() is asked to wait, and under the shortest adaptive timeout.
constexpr Duration kShortestSuspend = 4s;
/// A driver that wakes to a dead connection says so at once, and must have the last word.
constexpr Duration kHeadStartOnDrivers = 100ms;

/// Keeps the later time, the stronger power and the sum of the counts.
void mergeRepeat(Read& into, const Read& read) {
  const int count = std::max<int>(into.count, 1) + std::max<int>(read.count, 1);
  into.count = static_cast<std::uint16_t>(std::min(count, 0xFFFF));
  into.centi_dbm = std::max(into.centi_dbm, read.centi_dbm);
  into.time = std::max(into.time, read.time);
}

}  // namespace

ReportQueue::ReportQueue(Counters& counters, Limits limits, std::function<Time()> clock)
    : limits_(limits),
      clock_(std::move(clock)),
      merged_(counters["intake.merged"]),
      dropped_reads_(counters["intake.dropped.reads"]),
      dropped_others_(counters["intake.dropped.other_inputs"]) {}

void ReportQueue::push(Report report, const std::string& name, const std::stop_token& stop) {
  {
    std::unique_lock lock(mutex_);
    const bool fits = !overflows_.contains(report.reader) &&
                      has_room_.wait_for(lock, stop, limits_.patience,
                                         [this] { return weight_ < limits_.capacity; });
    watchForSuspend();
    Lane& lane = lanes_[report.reader];
    if (lane.health.source != name) lane.health = {kLongAgo, name, Health::kUp, ""};
    for (const Observation& observation : report.others) {
      const auto* health = std::get_if<Health>(&observation);
      if (health != nullptr && health->source == name) lane.health = *health;
    }
    if (fits) {
      weight_ += 1 + report.reads.size() + report.others.size();
      reports_.push_back(std::move(report));
    } else {
      absorb(std::move(report), lane);
    }
  }
  has_reports_.notify_one();
}

void ReportQueue::absorb(Report report, Lane& lane) {
  Overflow& overflow = overflows_[report.reader];
  Report& kept = overflow.report;
  kept.reader = report.reader;
  kept.received = report.received;
  kept.progress = std::max(kept.progress, report.progress);

  Time lost_from = kNever;
  for (Read& read : report.reads) {
    const Time time = read.time;
    if (!keepWhole(std::move(read), overflow)) lost_from = std::min(lost_from, time);
  }
  for (Observation& observation : report.others) {
    // Changes of health have room of their own, as a lost one would mislead for good.
    const std::size_t room =
        limits_.other_inputs * (std::holds_alternative<Health>(observation) ? 2 : 1);
    if (overflow_others_ < room) {
      ++overflow_others_;
      kept.others.push_back(std::move(observation));
    } else {
      dropped_others_.add();
      lost_from = std::min(lost_from, timeOf(observation));
    }
  }
  if (lost_from == kNever) return;
  // A merge moves an earlier repeat to the time of a later one.
  if (!kept.reads.empty()) lost_from = std::min(lost_from, kept.reads.front().time);
  noteLapse(lane, lost_from, report.received, "the agent is overloaded");
}

bool ReportQueue::keepWhole(Read read, Overflow& overflow) {
  std::vector<Read>& reads = overflow.report.reads;
  const std::pair key(read.epc, read.antenna);
  const auto known = overflow.repeats.find(key);
  if (known != overflow.repeats.end() && known->second) {
    mergeRepeat(reads[*known->second], read);
    merged_.add();
    return false;
  }
  if (known != overflow.repeats.end()) {
    known->second = reads.size();
  } else if (overflow_reads_ + 2 <= limits_.merged_reads) {
    overflow_reads_ += 2;  // Room for its repeats too.
    overflow.repeats.emplace(key, std::nullopt);
  } else {
    dropped_reads_.add();
    return false;
  }
  reads.push_back(std::move(read));
  return true;
}

void ReportQueue::watchForSuspend() {
  const Time now = clock_();
  const Time before = std::exchange(last_awake_, now);
  if (now - before < kShortestSuspend) return;
  for (auto& [reader, lane] : lanes_) {
    noteLapse(lane, before, now - kHeadStartOnDrivers, "the agent was suspended");
  }
}

void ReportQueue::noteLapse(Lane& lane, Time from, Time to, const char* reason) {
  if (!lane.lapse) lane.lapse = Health{from, lane.health.source, Health::kDown, reason};
  lane.lapse->time = std::min(lane.lapse->time, from);
  lane.lapse_end = std::max(lane.lapse_end, to);
}

std::vector<Report> ReportQueue::take(Duration patience, const std::stop_token& stop) {
  std::vector<Report> taken;
  {
    std::unique_lock lock(mutex_);
    has_reports_.wait_for(lock, stop, patience, [this] { return woken_ || !reports_.empty(); });
    woken_ = false;
    watchForSuspend();
    taken.swap(reports_);
    for (auto& [reader, overflow] : std::exchange(overflows_, {})) {
      taken.push_back(std::move(overflow.report));
    }
    weight_ = overflow_reads_ = overflow_others_ = 0;
    for (auto& [reader, lane] : lanes_) {
      const auto lapse = std::exchange(lane.lapse, std::nullopt);
      // One that was down all along needs no excuse.
      if (!lapse || (lane.health.state == Health::kDown && lane.health.time <= lapse->time))
        continue;
      Health after = lane.health;
      after.time = std::max(after.time, lane.lapse_end);
      taken.push_back({.reader = reader, .received = after.time, .others = {*lapse, after}});
    }
  }
  has_room_.notify_all();
  return taken;
}

void ReportQueue::wake() {
  {
    const std::lock_guard lock(mutex_);
    woken_ = true;
  }
  has_reports_.notify_one();
}

}  // namespace edge
