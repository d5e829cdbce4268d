#pragma once

#include <algorithm>
#include <cstdint>

#include "core/random.h"
#include "core/time.h"

namespace edge {

/// Waits between attempts to connect: doubling, with jitter so that a fleet does not return at
/// once.
class Backoff {
 public:
  Backoff(Duration shortest, Duration longest, std::uint64_t seed)
      : shortest_(shortest), longest_(longest), next_(shortest), random_(seed) {}

  /// The wait after an attempt whose connection held for `lasted`, or zero if none was made. Only
  /// one that outlasted the longest wait starts the series again: a peer that accepts and then
  /// hangs up must not cause a spin.
  Duration after(Duration lasted) {
    if (lasted >= longest_) next_ = shortest_;
    const Duration wait = fromSeconds(toSeconds(next_) * random_.between(0.5, 1.0));
    next_ = std::min(next_ * 2, longest_);
    return wait;
  }

 private:
  Duration shortest_;
  Duration longest_;
  Duration next_;
  Random random_;
};

}  // namespace edge
