#pragma once

#include <cstddef>

#include "core/time.h"

namespace edge::cleaning {

/// Tells a flood of made-up EPCs, each read once, from a load at a reader that reports each tag
/// once: a load is over in seconds.
class FloodWatch {
 public:
  /// The tags that are undecided, strong, and have been read once.
  struct Singles {
    std::size_t count = 0;
    Time first = kNever;
    Time last = kLongAgo;

    void add(Time time);
  };

  void noteOverflow(Time now);
  void note(const Singles& singles, Time now);

  bool isFlooded(Time now) const { return now < flooded_until_; }
  /// Many such tags are still coming, and it is too early to say which they are.
  bool isUnsure() const { return unsure_; }

 private:
  Time flooded_until_ = kLongAgo;
  bool unsure_ = false;
};

}  // namespace edge::cleaning
