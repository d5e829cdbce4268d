#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cleaning/layout/layout.h"
#include "cleaning/output/emitter.h"
#include "core/time.h"

namespace edge::cleaning {

/// The reads of one tag by one side of a portal, within a moment.
struct Sample {
  /// Of the first of them.
  Time time;
  /// Their sum, in milliwatts.
  float power = 0;
  AntennaSet antennas = 0;
  /// The strongest.
  std::int16_t centi_dbm = 0;
  Side side = Side::kInside;
  /// It stops at 255.
  std::uint8_t reads = 1;

  float dbm() const { return static_cast<float>(centi_dbm) / 100; }

  static void archive(auto& self, auto& archive) {
    archive(self.time, self.power, self.antennas, self.centi_dbm, self.side, self.reads);
  }
};

/// How one portal has heard one tag, in time order. It is bounded: when full, its older
/// part grows coarser.
class Trace {
 public:
  void add(Time time, const AntennaRole& role, std::int16_t centi_dbm);
  void dropBefore(Time time);
  void shift(Duration by) {
    for (Sample& sample : samples_) sample.time += by;
  }

  std::span<const Sample> samples() const { return samples_; }
  /// From `start` up to, but not including, `end`.
  std::span<const Sample> between(Time start, Time end) const;

  /// A few points that keep the outline of the trace from `start` on.
  std::vector<Evidence::Point> outline(Time start, bool with_strength, bool with_sides) const;

  static void archive(auto& self, auto& archive) { archive(self.samples_); }

 private:
  std::vector<Sample> samples_;
};

/// What stands for "not heard" among strengths in dBm.
inline constexpr float kUnheard = -200;

float peakOf(std::span<const Sample> samples);
float peakOf(std::span<const Sample> samples, Side side);
/// Of their strengths in dBm, or kUnheard.
float meanOf(std::span<const Sample> samples, Side side);
double powerOf(std::span<const Sample> samples);
AntennaSet antennasOf(std::span<const Sample> samples);

}  // namespace edge::cleaning
