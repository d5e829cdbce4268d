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
  into.antennas |= other.antennas;
  into.centi_dbm = std::max(into.centi_dbm, other.centi_dbm);
  into.reads = static_cast<std::uint8_t>(std::min(into.reads + other.reads, 255));
}

/// Turns the first `count` samples into at most `most`, each for an equal time on one side.
void coarsen(std::vector<Sample>& samples, std::size_t count, std::size_t most) {
  const Duration length = samples[count - 1].time - samples.front().time;
  const Duration span = length / static_cast<std::int64_t>(most / 2 - 1) + 1us;
  std::array<Sample*, 2> open{};
  // The very first stays as it is, to show that the tag came from afar.
  auto kept = samples.begin() + 1;
  for (const Sample sample : std::span(samples).subspan(1, count - 1)) {
    Sample*& last = open[indexOf(sample.side)];
    if (last != nullptr && sample.time - last->time < span) {
      absorb(*last, sample);
    } else {
      *kept = sample;
      last = &*kept++;
    }
  }
  samples.erase(kept, samples.begin() + static_cast<std::ptrdiff_t>(count));
}

}  // namespace

void Trace::add(Time time, const AntennaRole& role, std::int16_t centi_dbm) {
  const Sample sample{time, powerOf(centi_dbm), role.bit_in_portal, centi_dbm, role.side};
  for (auto at = samples_.rbegin(); at != samples_.rend() && time - at->time < kSampleSpan; ++at) {
    if (at->side == role.side && at->time <= time) {
      absorb(*at, sample);
      return;
    }
  }
  if (samples_.size() == kMostSamples) coarsen(samples_, kMostSamples / 2, kMostSamples / 4);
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

std::vector<Evidence::Point> Trace::outline(Time start, bool with_strength, bool with_sides) const {
  const auto all = between(start, kNever);
  std::vector<Sample> few(all.begin(), all.end());
  if (few.size() > kMostOutlinePoints) coarsen(few, few.size(), kMostOutlinePoints);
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

float meanOf(std::span<const Sample> samples, Side side) {
  float sum = 0;
  float count = 0;
  for (const Sample& sample : samples) {
    if (sample.side != side) continue;
    sum += sample.dbm();
    ++count;
  }
  return count == 0 ? kUnheard : sum / count;
}

double powerOf(std::span<const Sample> samples) {
  double power = 0;
  for (const Sample& sample : samples) power += sample.power;
  return power;
}

AntennaSet antennasOf(std::span<const Sample> samples) {
  AntennaSet antennas = 0;
  for (const Sample& sample : samples) antennas |= sample.antennas;
  return antennas;
}

}  // namespace edge::cleaning
