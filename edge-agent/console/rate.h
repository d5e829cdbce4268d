#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/time.h"

namespace edge::console {

/// How often something happened in each second of the last minute.
class Rate {
 public:
  static constexpr std::int64_t kSeconds = 60;

  void add(Time time, std::uint32_t count = 1) {
    const std::int64_t second = secondOf(time);
    if (second > latest_) [[unlikely]] {
      for (auto gap = std::max(latest_ + 1, second - kSlots + 1); gap <= second; ++gap)
        counts_[slotOf(gap)] = 0;
      latest_ = second;
    }
    if (second > latest_ - kSlots) counts_[slotOf(second)] += count;
    total_ += count;
  }

  std::uint64_t total() const { return total_; }

  /// Oldest first. It ends a little before `now`, as the latest reads are still being put in order.
  std::vector<std::uint32_t> lastMinute(Time now) const {
    const std::int64_t end = secondOf(now) - 1;
    std::vector<std::uint32_t> counts;
    for (std::int64_t second = end - kSeconds; second < end; ++second) {
      const bool kept = second <= latest_ && second > latest_ - kSlots;
      counts.push_back(kept ? counts_[slotOf(second)] : 0);
    }
    return counts;
  }

 private:
  static constexpr std::int64_t kSlots = 64;

  static std::int64_t secondOf(Time time) { return time.time_since_epoch() / 1s; }
  static std::size_t slotOf(std::int64_t second) {
    return static_cast<std::size_t>(second & (kSlots - 1));
  }

  std::array<std::uint32_t, kSlots> counts_{};
  std::int64_t latest_ = secondOf(kLongAgo);
  std::uint64_t total_ = 0;
};

}  // namespace edge::console
