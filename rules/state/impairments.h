#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/ids.h"
#include "core/time.h"

namespace edge::rules {

/// When each stream may last have been missing events.
class Impairments {
 public:
  void set(StreamId stream, bool impaired, Time now) {
    if (until_.size() <= indexOf(stream)) until_.resize(indexOf(stream) + 1, kLongAgo);
    Time& until = until_[indexOf(stream)];
    until = impaired ? kNever : std::min(until, now);
  }

  /// Whether any of `streams` is impaired, or was at some moment after `time`.
  bool anySince(std::span<const StreamId> streams, Time time) const {
    return std::ranges::any_of(streams, [&](StreamId stream) {
      return indexOf(stream) < until_.size() && until_[indexOf(stream)] > std::max(time, kLongAgo);
    });
  }

 private:
  std::vector<Time> until_;
};

}  // namespace edge::rules
