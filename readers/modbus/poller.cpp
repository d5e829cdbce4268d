#include "readers/modbus/poller.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace edge::readers::modbus {
namespace {

using Outcome = Reply::Outcome;

/// One miss may be noise on the line, or another unit's late reply.
constexpr std::uint64_t kMissesOfADeadUnit = 2;
/// The waits between trials of a dead unit, in timeouts. Each trial costs the bus one timeout.
constexpr int kShortestRest = 6;
constexpr int kLongestRest = 20;
/// The wait before a point that its unit ignores is asked for again.
constexpr int kRestOfARead = 120;

}  // namespace

Poller::Poller(const Options& options, Reporter& reporter)
    : options_(options), reporter_(reporter), points_(reporter) {
  std::vector<const Point*> points;
  for (const Point& point : options.points) {
    points.push_back(&point);
    const std::uint8_t id = point.place.unit;
    units_.try_emplace(
        id, Unit{Backoff(options.timeout * kShortestRest, options.timeout * kLongestRest, id)});
  }
  for (Block& block : planReads(std::move(points), options.limits)) {
    polls_.push_back({std::move(block)});
  }
}

std::optional<Poller::Step> Poller::next(Time now) {
  for (const Point* output : owed_) {
    if (inDoubt(output->place.unit)) continue;
    written_ = output;
    return step_ = {{.first = output->place, .write = levels_.at(output)}};
  }
  // Whatever has waited longest goes first, so that nothing starves on a crowded bus.
  Time earliest = now + 1us;
  std::optional<std::uint8_t> tried;
  for (auto poll = polls_.begin(); poll != polls_.end(); ++poll) {
    if (poll->due >= earliest || inDoubt(poll->block.request.first.unit)) continue;
    earliest = poll->due;
    polled_ = poll;
  }
  for (const auto& [id, unit] : units_) {
    if (unit.misses == 0 || unit.next_trial >= earliest) continue;
    earliest = unit.next_trial;
    tried = id;
  }
  if (earliest > now) return std::nullopt;
  return step_ = tried ? trialOf(*tried) : Step{polled_->block.request};
}

Time Poller::deadline() const {
  Time time = kNever;
  for (const Point* output : owed_) {
    if (!inDoubt(output->place.unit)) return kLongAgo;
  }
  for (const Poll& poll : polls_) {
    if (!inDoubt(poll.block.request.first.unit)) time = std::min(time, poll.due);
  }
  for (const auto& [id, unit] : units_) {
    if (unit.misses > 0) time = std::min(time, unit.next_trial);
  }
  return time;
}

Poller::Step Poller::trialOf(std::uint8_t id) const {
  std::vector<Request> reads;
  std::vector<Request> single_points;
  for (const Poll& poll : polls_) {
    if (poll.block.request.first.unit != id) continue;
    reads.push_back(poll.block.request);
    for (const Point* point : poll.block.points) {
      single_points.push_back({point->place, point->format.words});
    }
  }
  // Some devices ignore a request that they should refuse, so one that is likelier to be served
  // takes turns with the marker.
  const Unit& unit = units_.at(id);
  const auto turn = static_cast<std::size_t>(unit.misses / 2 % single_points.size());
  const Request likely = unit.proven.value_or(single_points[turn]);
  return {unit.misses % 2 == 1 ? markerAt(likely.first, reads) : likely, true,
          unit.misses >= kMissesOfADeadUnit};
}

void Poller::onReply(const Reply& reply, Time now) {
  const std::uint8_t id = step_.request.first.unit;
  if (reply.outcome == Outcome::kUnanswered) return onMiss(id, reply.cause, now);
  Unit& unit = units_.at(id);
  unit.misses = 0;
  unit.answering_since = std::min(unit.answering_since, now);
  const bool was_read = reply.outcome == Outcome::kDone && !step_.request.write;
  if (was_read && (!unit.proven || unit.proven->count < step_.request.count)) {
    unit.proven = step_.request;
  }
  reporter_.setState(now, Health::kUp);
  reporter_.report().progress = now;
  if (step_.is_trial) {
    if (step_.is_long_shot) oweOutputsOf(id);
  } else if (step_.request.write) {
    onWritten(reply, now);
  } else {
    onRead(reply, now);
  }
}

void Poller::onMiss(std::uint8_t id, const std::string& cause, Time now) {
  Unit& unit = units_.at(id);
  const std::string fault = fmt::format("unit {}: {}", id, cause);
  unit.next_trial = now;
  if (!step_.is_trial) {
    reporter_.drop(now, "unanswered", fault);
    if (!step_.request.write) {
      onSilentRead(fault, now);
    } else if (!unconfirmed_.insert(written_).second) {
      // The unit answers all but this write, which must not hold up the bus for ever.
      std::erase(owed_, written_);
    }
  }
  if (++unit.misses < kMissesOfADeadUnit) return;
  const Time since = std::exchange(unit.answering_since, kNever);
  unit.next_trial += unit.backoff.after(since == kNever ? Duration() : now - since);
  if (std::ranges::all_of(
          units_, [](const auto& entry) { return entry.second.misses >= kMissesOfADeadUnit; })) {
    reporter_.setState(now, Health::kDown,
                       units_.size() == 1 ? fault : "none of its units answers");
  }
  for (Poll& poll : polls_) {
    if (poll.block.request.first.unit != id) continue;
    if (poll.misses < kMissesOfADeadUnit) poll.due = now;
    for (const Point* point : poll.block.points) points_.onFault(*point, fault, now);
  }
}

void Poller::onSilentRead(const std::string& fault, Time now) {
  // The unit answered a trial in between, so it is this read that it ignores.
  if (++polled_->misses < kMissesOfADeadUnit || splitPolled(now)) return;
  polled_->due = now + std::max(polled_->block.points[0]->poll, options_.timeout * kRestOfARead);
  for (const Point* point : polled_->block.points) points_.onFault(*point, fault, now);
}

bool Poller::splitPolled(Time now) {
  std::vector<Block> parts = splitBlock(polled_->block);
  if (parts.empty()) return false;
  reporter_.warn(now, fmt::format("{} cannot be read {} at a time, so that read is split",
                                  step_.request.first.text(), step_.request.count));
  for (Block& part : parts) polls_.insert(polled_, {std::move(part), now});
  polls_.erase(polled_);
  return true;
}

void Poller::onRead(const Reply& reply, Time now) {
  if (reply.outcome == Outcome::kNoSuchPlace && splitPolled(now)) return;
  const Block& block = polled_->block;
  const Duration interval = block.points[0]->poll;
  polled_->misses = 0;
  // It keeps its beat, but does not make up for polls that it missed.
  polled_->due = polled_->due + interval > now ? polled_->due + interval : now + interval;
  for (const Point* point : block.points) {
    if (reply.outcome != Outcome::kDone) {
      points_.onFault(*point, fmt::format("{}: {}", point->place.text(), reply.cause), now);
      continue;
    }
    const auto values =
        std::span(reply.values)
            .subspan(static_cast<std::size_t>(point->place.address - block.request.first.address),
                     static_cast<std::size_t>(point->format.words));
    // A unit that restarts between two polls has lost its outputs, and shows it in no other way.
    const auto level = levels_.find(point);
    if (level != levels_.end() && level->second != (values[0] != 0)) owe(*point);
    points_.onValues(*point, values, now);
  }
}

void Poller::onWritten(const Reply& reply, Time now) {
  std::erase(owed_, written_);
  unconfirmed_.erase(written_);
  if (reply.outcome == Outcome::kDone) return;
  reporter_.drop(now, "refused_output",
                 fmt::format("cannot set {}: {}", written_->place.text(), reply.cause));
}

void Poller::onLineDown(const std::string& cause, Time now) {
  reporter_.setState(now, Health::kDown, cause);
  for (const Point& point : options_.points) points_.onFault(point, "its bus is down", now);
  for (auto& [id, unit] : units_) {
    // The line will be a new one, with no reply on its way.
    unit.misses = 0;
    oweOutputsOf(id);
  }
  for (Poll& poll : polls_) {
    poll.due = now;
    poll.misses = 0;
  }
}

void Poller::setOutput(const Point& output, bool level) {
  levels_[&output] = level;
  unconfirmed_.erase(&output);
  std::erase(owed_, &output);
  owed_.push_back(&output);
}

void Poller::owe(const Point& output) {
  if (std::ranges::count(owed_, &output) == 0) owed_.push_back(&output);
}

void Poller::oweOutputsOf(std::uint8_t unit) {
  for (const auto& [output, level] : levels_) {
    if (output->place.unit == unit) owe(*output);
  }
}

std::vector<Request> Poller::unwritten() const {
  std::vector<Request> writes;
  writes.reserve(owed_.size());
  for (const Point* output : owed_) {
    writes.push_back({.first = output->place, .write = levels_.at(output)});
  }
  std::ranges::stable_partition(writes, [&](const Request& it) { return !inDoubt(it.first.unit); });
  return writes;
}

}  // namespace edge::readers::modbus
