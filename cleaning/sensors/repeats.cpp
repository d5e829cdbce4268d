#include "cleaning/sensors/repeats.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

/// Runs of equal values after which the longest of them says something about the sensor.
constexpr std::uint32_t kRunsToLearn = 30;
constexpr std::uint64_t kRunOverLongest = 8;
constexpr std::uint32_t kLeastStuckRun = 100;
/// However often a sensor is asked, what it measures may rest for this long.
constexpr Duration kLeastStuckTime = 10min;
/// For a sensor of unknown habit: nearly all that is measured changes between day and night.
constexpr Duration kStuckTimeUnlearnt = 24h;

}  // namespace

bool Repeats::add(Measurement reading) {
  if (length_ == 0 || reading.value != first_.value) {
    if (length_ != 0 && !stuck_) {
      longest_ = std::max(longest_, length_);
      runs_ = std::min(runs_ + 1, kRunsToLearn);
    }
    first_ = reading;
    length_ = 0;
    stuck_ = false;
  }
  length_ = std::max(length_, length_ + 1);  // It stays at its largest value.
  stuck_ = check_.on && (stuck_ || isTooLong(reading.time - first_.time));
  return stuck_;
}

void Repeats::recall(Measurement reading, bool stuck) {
  add(reading);
  stuck_ = stuck;
}

bool Repeats::isTooLong(Duration lasted) const {
  if (check_.fixed) return lasted >= *check_.fixed;
  if (length_ < kLeastStuckRun) return false;
  return lasted >= kStuckTimeUnlearnt || (runs_ == kRunsToLearn && lasted >= kLeastStuckTime &&
                                          length_ > kRunOverLongest * longest_);
}

}  // namespace edge::cleaning
