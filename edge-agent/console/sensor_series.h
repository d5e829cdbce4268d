#pragma once

#include <array>
#include <cstdint>
#include <deque>

#include "core/event.h"
#include "edge-agent/console/rate.h"

namespace edge::console {

/// One sensor's samples, summed up at four scales. Each keeps its extremes, so that a short
/// excursion still shows in a week's chart.
class SensorSeries {
 public:
  static constexpr std::array<Duration, 4> kSpans{10min, 1h, 24h, 168h};
  static constexpr std::int64_t kBuckets = 300;

  struct Bucket {
    Time start;
    double sum = 0;
    float least = 0;
    float most = 0;
    /// Samples with a value, and those whose reading was not believed.
    std::uint32_t count = 0;
    std::uint32_t rejected = 0;
  };

  /// An event of the `sample` stream. They may come in any order.
  void add(const Event& sample);

  const OwnedEvent& latest() const { return latest_; }
  const Rate& rate() const { return rate_; }
  /// Oldest first, for kSpans[scale] up to the latest sample. Empty buckets are left out.
  const std::deque<Bucket>& buckets(std::size_t scale) const { return scales_[scale]; }

 private:
  /// Null when `time` is too long ago for that scale.
  Bucket* bucketAt(std::size_t scale, Time time);

  OwnedEvent latest_;
  Rate rate_;
  std::array<std::deque<Bucket>, kSpans.size()> scales_;
};

}  // namespace edge::console
