#pragma once

#include <algorithm>
#include <vector>

#include "rules/plan/plan.h"

namespace edge::rules {

/// When each stream may last have been missing events: because a source of it was down, or because
/// a rule on the way to it dropped state.
class Impairments {
 public:
  explicit Impairments(const plan::Program& program)
      : program_(program), down_until_(program.feeds.size(), kLongAgo), lossy_until_(down_until_) {}

  void setDown(StreamId stream, bool down, Time now) {
    Time& until = down_until_[indexOf(stream)];
    until = down ? kNever : std::min(until, now);
  }

  /// For a rule's stream, and all that are made from it.
  void setLossy(StreamId stream, Time until);

  /// Whether it is impaired, or was at some moment after `time`.
  bool since(StreamId stream, Time time) const {
    time = std::max(time, kLongAgo);
    return lossy_until_[indexOf(stream)] > time ||
           std::ranges::any_of(program_.feeds[indexOf(stream)],
                               [&](StreamId feed) { return down_until_[indexOf(feed)] > time; });
  }

 private:
  const plan::Program& program_;
  /// By stream.
  std::vector<Time> down_until_;
  std::vector<Time> lossy_until_;
};

}  // namespace edge::rules
