#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/ids.h"
#include "core/time.h"

namespace edge::cleaning {

enum class Quality : std::uint8_t {
  kGood,
  kOutOfRange,
  kSpike,
  kStuck,
  kStale,
  kFilled,
  kSmoothed,
  /// Inside the deadband, and given only because a heartbeat was due.
  kSteady,
  /// In range, but too late or of too new a sensor to be compared with other readings.
  kUnchecked,
};

inline constexpr std::array<std::string_view, 9> kQualityNames{
    "good", "out_of_range", "spike", "stuck", "stale", "filled", "smoothed", "steady", "unchecked"};

constexpr std::string_view nameOf(Quality quality) { return kQualityNames.at(indexOf(quality)); }

/// One reading of one sensor.
struct Measurement {
  Time time;
  double value = 0;

  static void archive(auto& self, auto& archive) { archive(self.time, self.value); }
};

struct SensorSample {
  Time end;
  Quality quality = Quality::kGood;
  /// None when there is nothing to believe.
  std::optional<double> value;
  /// What the sensor said, where that is not `value`.
  std::optional<double> raw;
  /// A jump that was believed only because listening ended before the next reading was due.
  bool unsettled = false;
};

}  // namespace edge::cleaning
