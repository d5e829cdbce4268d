#include "cleaning/portals/shape.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "cleaning/power.h"

namespace edge::cleaning {
namespace {

/// The start and the end of a trace are each this share of it.
constexpr int kEndShare = 4;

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

/// Each side is credited with one weakest read, so that a few reads against none mean little.
float balanceOf(std::span<const Sample> samples, double weakest_power) {
  std::array<double, 2> power{weakest_power, weakest_power};
  for (const Sample& sample : samples) power[indexOf(sample.side)] += sample.power;
  return decibelsOf(power[indexOf(Side::kOutside)] / power[indexOf(Side::kInside)]);
}

}  // namespace

Shape shapeOf(std::span<const Sample> samples) {
  Shape shape{.first = samples.front().time, .last = samples.back().time};
  MeanTime plain;
  MeanTime by_amplitude;
  std::array<MeanTime, 2> by_power;
  std::int16_t weakest = samples.front().centi_dbm;
  for (const Sample& sample : samples) {
    const double seconds = toSeconds(sample.time - shape.first);
    plain.add(seconds, sample.reads);
    by_amplitude.add(seconds, std::sqrt(static_cast<double>(sample.power) * sample.reads));
    by_power[indexOf(sample.side)].add(seconds, sample.power);
    shape.reads += sample.reads;
    weakest = std::min(weakest, sample.centi_dbm);
  }
  shape.crossing = shape.first + fromSeconds(by_amplitude.mean());
  shape.peak = peakOf(samples);
  shape.weakest = static_cast<float>(weakest) / 100;

  const std::size_t end_size = (samples.size() + kEndShare - 1) / kEndShare;
  const std::size_t tip_size = (end_size + 1) / 2;
  shape.rise = shape.peak - peakOf(samples.first(tip_size));
  shape.fall = shape.peak - peakOf(samples.last(tip_size));

  const MeanTime& inside = by_power[indexOf(Side::kInside)];
  const MeanTime& outside = by_power[indexOf(Side::kOutside)];
  shape.heard_inside = !inside.empty();
  shape.heard_outside = !outside.empty();
  shape.opening_balance = balanceOf(samples.first(end_size), powerOf(weakest));
  shape.closing_balance = balanceOf(samples.last(end_size), powerOf(weakest));
  if (shape.heard_inside && shape.heard_outside && plain.deviation() > 0) {
    shape.outside_lag = static_cast<float>((outside.mean() - inside.mean()) / plain.deviation());
  }
  return shape;
}

}  // namespace edge::cleaning
