#pragma once

#include <array>
#include <span>
#include <vector>

#include "cleaning/portals/trace.h"

namespace edge::cleaning {

/// When each side of one portal heard any of a group's leaders. The leaders are a load's strongest
/// tags, so a weaker one that is heard where none of them is, is on something else.
class Company {
 public:
  /// Each trace is one leader's.
  explicit Company(std::span<const std::span<const Sample>> traces);

  /// How many of these reads came with no leader's near them.
  int loneReadsAmong(std::span<const Sample> samples) const;

 private:
  /// By side, in order.
  std::array<std::vector<Time>, 2> times_;
};

}  // namespace edge::cleaning
