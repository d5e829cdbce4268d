#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>

#include "cleaning/layout/layout.h"
#include "core/settings.h"

namespace edge::cleaning {

/// A check that learns its limit from the sensor, unless the site file sets one or turns it off.
template <typename Limit>
struct SensorCheck {
  bool on = true;
  std::optional<Limit> fixed;
};

/// One `[sensors.NAME]`. The defaults serve a sensor that is not declared.
struct SensorSpec {
  PlaceId zone = PlaceId::kNowhere;
  std::string unit;
  std::string device_id;

  double min = std::numeric_limits<double>::lowest();
  double max = std::numeric_limits<double>::max();
  SensorCheck<double> spike;
  SensorCheck<Duration> stuck;
  SensorCheck<Duration> stale;
  /// None when it is learnt.
  std::optional<Duration> interval;

  /// Each of these three is off at zero.
  Duration fill{};
  Duration smooth{};
  double deadband = 0;
  Duration heartbeat = 15min;

  /// False for NaN too.
  bool allows(double value) const { return value >= min && value <= max; }
};

/// Those under `[sensors]`, and those that a reader polls, by name. Throws Error.
std::map<std::string, SensorSpec> readSensorSpecs(const Setting& site, const Layout& layout);

}  // namespace edge::cleaning
