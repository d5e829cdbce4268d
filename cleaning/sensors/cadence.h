#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "core/time.h"

namespace edge::cleaning {

/// The recent gaps between a sensor's readings.
class Cadence {
 public:
  void addGap(Duration gap) {
    std::shift_right(gaps_.begin(), gaps_.end(), 1);
    gaps_.front() = gap;
    count_ = std::min(count_ + 1, gaps_.size());
  }

  /// The median, which neither an outage nor a burst moves. None until there are enough gaps.
  std::optional<Duration> usual() const { return ranked(count_ / 2); }
  /// All but the very longest, which may have been an outage.
  std::optional<Duration> longest() const { return ranked(count_ - 2); }

  static void archive(auto& self, auto& archive) { archive(self.gaps_, self.count_); }

 private:
  static constexpr std::size_t kGapsToLearn = 3;

  std::optional<Duration> ranked(std::size_t rank) const {
    if (count_ < kGapsToLearn) return std::nullopt;
    auto gaps = gaps_;
    std::nth_element(gaps.data(), gaps.data() + rank, gaps.data() + count_);
    return gaps[rank];
  }

  /// Newest first.
  std::array<Duration, 15> gaps_{};
  std::size_t count_ = 0;
};

}  // namespace edge::cleaning
