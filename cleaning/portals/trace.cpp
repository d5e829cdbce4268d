#include "cleaning/portals/trace.h"

#include <algorithm>
#include <array>

#include "cleaning/power.h"

namespace edge::cleaning {
namespace {

/// A forklift at full speed moves less than half a metre in this time.
constexpr Duration kSampleSpan = 100ms;
constexpr std::size_t kMostSamples = 128;
constexpr std::size_t kMostOutlinePoints = 32;

void absorb(Sample& into, const Sample& other) {
  into.power += other.power;
  into.centi_dbm = std::max(into.centi_dbm, other.centi_dbm);
  into.reads = static_cast<std::uint8_t>(std::min(into.reads + other.reads, 255));
}

/// Leaves at most `most` samples, each for an equal stretch of time on one side.
void coarsen(std::vector<Sample>& samples, std::size_t most) {
  const Duration length = samples.back().time - samples.front().time;
  const Duration span = length / static_cast<std::int64_t>(most / 2 - 1) + 1us;
  std::array<Sample*, 2> open{};
  auto kept = samples.begin();
  for (const Sample sample : samples) {
    Sample*& last = open[indexOf(sample.side)];
    if (last != nullptr && sample.time - last->time < span) {
      absorb(*last, sample);
    } else {
      *kept = sample;
      last = &*kept++;
    }
  }
  samples.erase(kept, samples.end());
}

}  // namespace

void Trace::add(Time time, Side side, std::int16_t centi_dbm) {
  const Sample sample{time, powerOf(centi_dbm), centi_dbm, side};
  for (auto at = samples_.rbegin(); at != samples_.rend() && time - at->time < kSampleSpan; ++at) {
    if (at->side == side && at->time <= time) {
      absorb(*at, sample);
      return;
    }
  }
  if (samples_.size() == kMostSamples) coarsen(samples_, kMostSamples * 3 / 4);
  if (samples_.empty() || samples_.back().time <= time) {
    samples_.push_back(sample);
  } else {
    samples_.insert(std::ranges::upper_bound(samples_, time, {}, &Sample::time), sample);
  }
}

void Trace::dropBefore(Time time) {
  samples_.erase(samples_.begin(), std::ranges::lower_bound(samples_, time, {}, &Sample::time));
  if (samples_.empty()) samples_.shrink_to_fit();
}

std::span<const Sample> Trace::between(Time start, Time end) const {
  const auto first = std::ranges::lower_bound(samples_, start, {}, &Sample::time);
  return {first, std::ranges::lower_bound(first, samples_.end(), end, {}, &Sample::time)};
}

std::vector<Evidence::Point> Trace::outline(bool with_strength, bool with_sides) const {
  std::vector<Sample> few = samples_;
  if (few.size() > kMostOutlinePoints) coarsen(few, kMostOutlinePoints);
  std::vector<Evidence::Point> points;
  for (const Sample& sample : few) {
    Evidence::Point& point = points.emplace_back(Evidence::Point{sample.time});
    if (with_strength) point.dbm = sample.dbm();
    if (with_sides) point.side = sample.side;
  }
  return points;
}

float peakOf(std::span<const Sample> samples) {
  float peak = kUnheard;
  for (const Sample& sample : samples) peak = std::max(peak, sample.dbm());
  return peak;
}

float peakOf(std::span<const Sample> samples, Side side) {
  float peak = kUnheard;
  for (const Sample& sample : samples) {
    if (sample.side == side) peak = std::max(peak, sample.dbm());
  }
  return peak;
}

double powerOf(std::span<const Sample> samples) {
  double power = 0;
  for (const Sample& sample : samples) power += sample.power;
  return power;
}

}  // namespace edge::cleaning
