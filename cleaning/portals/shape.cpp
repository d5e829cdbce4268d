#include "cleaning/portals/shape.h"

#include <algorithm>
#include <cmath>

#include "cleaning/power.h"

namespace edge::cleaning {
namespace {

/// Reads down to this far below the peak weigh in the centre, and down to this far below a side's
/// peak in the crossing. Those of a long wait nearby then do not drag either away.
constexpr float kWeighedDepth = 12;
constexpr float kTopDepth = 6;
/// A side is at its best while it hears the tag within this many dB of its own peak.
constexpr float kAtItsBest = 5;
/// The opening and the closing each reach one part in this many into the time at the best.
constexpr int kEndShare = 5;
/// A side follows a tag when it has this many samples of it within this time.
constexpr std::size_t kSamplesToFollow = 5;
constexpr Duration kTimeToFollow = 1500ms;

class MeanTime {
 public:
  void add(double seconds, double weight) {
    weight_ += weight;
    sum_ += weight * seconds;
    squares_ += weight * seconds * seconds;
  }
  bool empty() const { return weight_ == 0; }
  double mean() const { return sum_ / weight_; }
  double deviation() const {
    return std::sqrt(std::max(squares_ / weight_ - mean() * mean(), 0.0));
  }

 private:
  double weight_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

bool showsHump(std::span<const Sample> samples, Side side, float side_peak) {
  std::array<Time, kSamplesToFollow - 1> latest{};
  std::size_t count = 0;
  for (const Sample& sample : samples) {
    if (sample.side != side) continue;
    if (sample.dbm() <= side_peak - 2 * kHumpDepth) return true;
    Time& oldest = latest[count % latest.size()];
    if (count++ >= latest.size() && sample.time - oldest <= kTimeToFollow) return true;
    oldest = sample.time;
  }
  return false;
}

bool areIsolated(std::span<const Sample> samples) {
  constexpr Duration kUsualPass = 2500ms;
  std::array<Time, 2> last{kLongAgo, kLongAgo};
  for (const Sample& sample : samples) {
    if (last[indexOf(sample.side)] > sample.time - kUsualPass) return false;
    last[indexOf(sample.side)] = sample.time;
  }
  return true;
}

void findHump(std::span<const Sample> samples, Shape& shape) {
  MeanTime hump;
  shape.hump_start = shape.peaked = kNever;
  const float foot = shape.peak - kWeighedDepth;
  for (const Sample& sample : samples) {
    if (sample.dbm() > foot) {
      const double height = sample.dbm() - foot;
      hump.add(toSeconds(sample.time - shape.first), height * height * sample.reads);
    }
    if (sample.dbm() < shape.peak - kHumpDepth) continue;
    shape.hump_start = std::min(shape.hump_start, sample.time);
    shape.hump_end = sample.time;
    if (sample.dbm() >= shape.peak - 1) shape.peaked = std::min(shape.peaked, sample.time);
  }
  shape.crossing = shape.centre = shape.first + fromSeconds(hump.mean());
  shape.spread = fromSeconds(hump.deviation());
}

void findCourse(std::span<const Sample> samples, float edge, Shape& shape) {
  Time start = kNever;
  Time end = kLongAgo;
  for (const Sample& sample : samples) {
    const float side_peak = shape.side_peaks[indexOf(sample.side)];
    const bool counts = side_peak >= std::min(edge + kClearOfEdge, shape.peak);
    if (!counts || sample.dbm() < side_peak - kAtItsBest) continue;
    start = std::min(start, sample.time);
    end = sample.time;
  }
  shape.hump_start = std::min(shape.hump_start, start);
  shape.hump_end = std::max(shape.hump_end, end);

  // Each side is credited with one read at the edge, so that a few reads against none mean little.
  const double credit = powerOf(static_cast<std::int16_t>(100 * edge));
  std::array<double, 2> opening{credit, credit};
  std::array<double, 2> closing{credit, credit};
  std::array<MeanTime, 2> by_power;
  std::array<MeanTime, 2> tops;
  std::array<int, 2> reads{};
  const Duration part = (end - start) / kEndShare;
  for (const Sample& sample : samples) {
    const std::size_t side = indexOf(sample.side);
    if (sample.time <= start + part) opening[side] += sample.power;
    if (sample.time >= end - part) closing[side] += sample.power;
    reads[side] += sample.reads;
    const double seconds = toSeconds(sample.time - shape.first);
    by_power[side].add(seconds, sample.power);
    const double height = std::max(sample.dbm() - shape.side_peaks[side] + kTopDepth, 0.0F);
    tops[side].add(seconds, height * height);
  }
  const auto balance = [](const std::array<double, 2>& power) {
    return decibelsOf(power[indexOf(Side::kOutside)] / power[indexOf(Side::kInside)]);
  };
  shape.course = {balance(opening), balance(closing), 0, std::min(reads[0], reads[1])};

  const MeanTime& inside = by_power[indexOf(Side::kInside)];
  const MeanTime& outside = by_power[indexOf(Side::kOutside)];
  if (inside.empty() || outside.empty() || end == start) return;
  const double even_deviation = toSeconds(end - start) / std::sqrt(12.0);
  shape.course.lag = static_cast<float>((outside.mean() - inside.mean()) / even_deviation);
  shape.crossing = shape.first + fromSeconds((tops[0].mean() + tops[1].mean()) / 2);
}

}  // namespace

Shape shapeOf(std::span<const Sample> samples, float edge) {
  Shape shape{.first = samples.front().time, .antennas = antennasOf(samples)};
  for (const Sample& sample : samples) {
    shape.reads += sample.reads;
    float& side_peak = shape.side_peaks[indexOf(sample.side)];
    side_peak = std::max(side_peak, sample.dbm());
  }
  shape.peak = std::max(shape.side_peaks[0], shape.side_peaks[1]);
  shape.glimpsed = std::ranges::none_of(std::array{Side::kInside, Side::kOutside}, [&](Side side) {
    return showsHump(samples, side, shape.side_peaks[indexOf(side)]);
  });
  shape.isolated = shape.glimpsed && areIsolated(samples);
  findHump(samples, shape);
  findCourse(samples, edge, shape);
  return shape;
}

}  // namespace edge::cleaning
