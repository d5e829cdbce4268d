#pragma once

#include <cstdint>
#include <deque>

#include "store/commit.h"

namespace edge::transport {

/// Counts the waiting messages that are one uplink's own, in little memory. A message that has not
/// been looked at counts as its own, so the count is never too low.
class Backlog {
 public:
  store::Sequence seenUpTo() const { return seen_up_to_; }

  /// In order of sequence. A message that was seen before is ignored.
  void see(store::Sequence sequence, bool own);

  /// The uplink is done with every message up to here, or they were dropped.
  void advanceTo(store::Sequence position);

  /// With `last` as the newest message. Up to a stretch too high while a backlog drains.
  std::uint64_t count(store::Sequence last) const;

 private:
  /// The messages that follow the stretch before, up to and with `last`.
  struct Stretch {
    store::Sequence last = 0;
    std::int64_t seen = 0;
    std::int64_t own = 0;
  };

  store::Sequence position_ = 0;
  store::Sequence seen_up_to_ = 0;
  std::deque<Stretch> stretches_;
  /// Of all the stretches.
  std::int64_t own_ = 0;
};

}  // namespace edge::transport
