#include "cleaning/order/reorder_buffer.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

/// Long enough to span the gaps between loads at a busy door.
constexpr Duration kLatenessPeriod = 30s;

constexpr auto kByTime = [](const Read& left, const Read& right) { return left.time < right.time; };

template <typename Iterator>
Iterator firstAfter(const Iterator& first, const Iterator& last, Time time) {
  return std::partition_point(first, last, [time](const Read& read) { return read.time <= time; });
}

/// Merges the sorted runs that start at `starts[first]` up to `starts[last]`.
void mergeRuns(std::vector<Read>& reads, const std::vector<std::ptrdiff_t>& starts,
               std::size_t first, std::size_t last) {
  if (last - first < 2) return;
  const std::size_t middle = (first + last) / 2;
  mergeRuns(reads, starts, first, middle);
  mergeRuns(reads, starts, middle, last);
  std::inplace_merge(reads.begin() + starts[first], reads.begin() + starts[middle],
                     reads.begin() + starts[last], kByTime);
}

}  // namespace

ReorderBuffer::ReorderBuffer(Duration max_delay, OrderedSink& sink, Counters& counters)
    : max_delay_(max_delay),
      sink_(sink),
      late_(counters["order.late"]),
      released_early_(counters["order.released_early"]) {}

void ReorderBuffer::add(Report report) {
  now_ = std::max(now_, report.received);
  lanes_.resize(std::max(lanes_.size(), indexOf(report.reader) + 1));
  Lane& lane = lanes_[indexOf(report.reader)];
  lane.reported = std::max(lane.reported, report.progress);
  if (!report.reads.empty()) addReads(lane, report.reads);
  for (Observation& observation : report.others) {
    const Time time = timeOf(observation);
    noteLateness(time);
    if (time < horizon_) late_.add();
    observations_.emplace(time, std::move(observation));
  }
}

void ReorderBuffer::addReads(Lane& lane, std::vector<Read>& reads) {
  if (!std::ranges::is_sorted(reads, kByTime)) std::ranges::stable_sort(reads, kByTime);
  const auto worth_waiting_for = firstAfter(reads.begin(), reads.end(), now_ - max_delay_ - 1us);
  if (worth_waiting_for != reads.end()) noteLateness(worth_waiting_for->time);
  late_.add(firstAfter(reads.begin(), reads.end(), horizon_ - 1us) - reads.begin());

  std::deque<Read>& waiting = lane.reads;
  const auto overlap =
      firstAfter(waiting.begin(), waiting.end(), reads.front().time) - waiting.begin();
  const auto old_size = std::ssize(waiting);
  waiting.insert(waiting.end(), std::move_iterator(reads.begin()), std::move_iterator(reads.end()));
  std::inplace_merge(waiting.begin() + overlap, waiting.begin() + old_size, waiting.end(), kByTime);
  waiting_reads_ += reads.size();
}

void ReorderBuffer::noteLateness(Time happened) {
  // Waiting would not have saved a stalled reader's backlog, so that slows nobody else down.
  if (now_ - happened <= max_delay_) worst_ = std::max(worst_, now_ - happened);
}

Duration ReorderBuffer::delay() const { return std::max(worst_, worst_before_); }

Time ReorderBuffer::earliest() const {
  Time time = observations_.empty() ? kNever : observations_.begin()->first;
  for (const Lane& lane : lanes_) {
    if (!lane.reads.empty()) time = std::min(time, lane.reads.front().time);
  }
  return time;
}

void ReorderBuffer::release(Time now) {
  now_ = std::max(now_, now);
  if (now_ >= period_end_) {
    worst_before_ = std::exchange(worst_, {});
    period_end_ = now_ + kLatenessPeriod;
  }
  releaseUpTo(now_ - delay());
  while (waiting_reads_ > kMostWaiting && horizon_ < now_) {
    const std::size_t before = waiting_reads_;
    releaseUpTo(horizon_ + (now_ - horizon_) / 8 + 1us);
    released_early_.add(before - waiting_reads_);
  }
}

void ReorderBuffer::drain(Time now) {
  now_ = std::max(now_, now);
  releaseUpTo(now_);
}

void ReorderBuffer::releaseUpTo(Time horizon) {
  horizon_ = std::max(horizon_, horizon);
  gatherReadsUpTo(horizon_);
  auto next = due_.cbegin();
  const auto pass_reads_up_to = [&](Time time) {
    const auto end = firstAfter(next, due_.cend(), time);
    if (end != next) sink_.onReads({next, end});
    next = end;
  };
  while (!observations_.empty() && observations_.begin()->first <= horizon_) {
    const auto entry = observations_.extract(observations_.begin());
    pass_reads_up_to(entry.key());
    sink_.onObservation(entry.mapped());
  }
  pass_reads_up_to(horizon_);
  // The room that a burst needed is not kept through the quiet after it.
  if (due_.empty() && waiting_reads_ == 0) due_.shrink_to_fit();
  due_.clear();

  for (std::size_t reader = 0; reader < lanes_.size(); ++reader) {
    Lane& lane = lanes_[reader];
    const Time progress = std::min(lane.reported, horizon_);
    if (progress <= lane.passed_on) continue;
    lane.passed_on = progress;
    sink_.onProgress(static_cast<ReaderId>(reader), progress);
  }
  sink_.advanceTo(horizon_);
}

void ReorderBuffer::gatherReadsUpTo(Time horizon) {
  std::vector<std::ptrdiff_t> starts{0};
  for (Lane& lane : lanes_) {
    const auto end = firstAfter(lane.reads.begin(), lane.reads.end(), horizon);
    if (end == lane.reads.begin()) continue;
    due_.insert(due_.end(), std::move_iterator(lane.reads.begin()), std::move_iterator(end));
    lane.reads.erase(lane.reads.begin(), end);
    starts.push_back(std::ssize(due_));
  }
  waiting_reads_ -= due_.size();
  mergeRuns(due_, starts, 0, starts.size() - 1);
}

}  // namespace edge::cleaning
