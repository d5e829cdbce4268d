#include "edge-agent/console/sensor_series.h"

#include <algorithm>
#include <limits>

#include "edge-agent/console/fields.h"

namespace edge::console {

void SensorSeries::add(const Event& sample) {
  if (latest_.fields.empty() || sample.end >= latest_.end) latest_.assign(sample);
  rate_.add(sample.time);
  const Value& value = sample.fields[field::sample::kValue];
  const Value& quality = sample.fields[field::sample::kQuality];
  const bool rejected =
      !quality.isNull() && (quality.text() == "spike" || quality.text() == "out_of_range");
  if (value.isNull() && !rejected) return;

  for (std::size_t scale = 0; scale < scales_.size(); ++scale) {
    Bucket* bucket = bucketAt(scale, sample.end);
    if (bucket == nullptr) continue;
    if (rejected) ++bucket->rejected;
    if (value.isNull()) continue;
    constexpr double kLargest = std::numeric_limits<float>::max();
    const double number = std::clamp(value.number(), -kLargest, kLargest);
    if (bucket->count++ == 0) bucket->least = bucket->most = static_cast<float>(number);
    bucket->least = std::min(bucket->least, static_cast<float>(number));
    bucket->most = std::max(bucket->most, static_cast<float>(number));
    bucket->sum += number;
  }
}

SensorSeries::Bucket* SensorSeries::bucketAt(std::size_t scale, Time time) {
  std::deque<Bucket>& buckets = scales_[scale];
  const Time start = time - time.time_since_epoch() % (kSpans[scale] / kBuckets);
  if (!buckets.empty() && buckets.back().start == start) return &buckets.back();

  const Time horizon = latest_.end - kSpans[scale];
  while (!buckets.empty() && buckets.front().start < horizon) buckets.pop_front();
  if (start < horizon) return nullptr;
  const auto at = std::ranges::lower_bound(buckets, start, {}, &Bucket::start);
  return at != buckets.end() && at->start == start ? &*at : &*buckets.insert(at, Bucket{start});
}

}  // namespace edge::console
