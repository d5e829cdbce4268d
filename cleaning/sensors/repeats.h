#pragma once

#include <cstdint>

#include "cleaning/sensors/sample.h"
#include "cleaning/sensors/sensor_spec.h"

namespace edge::cleaning {

/// Finds a sensor that is stuck on one value. A coarse probe in a steady room repeats itself for
/// hours and a fine one hardly at all, so each is measured against its own habit.
class Repeats {
 public:
  explicit Repeats(SensorCheck<Duration> check) : check_(check) {}

  /// True while the sensor is stuck.
  bool add(Measurement reading);
  /// For a reading that was judged before a restart.
  void recall(Measurement reading, bool stuck);
  /// Time in which nobody listened does not lengthen a run.
  void skip(Duration downtime) { first_.time += downtime; }

  static void archive(auto& self, auto& archive) {
    archive(self.first_, self.length_, self.longest_, self.runs_, self.stuck_);
  }

 private:
  bool isTooLong(Duration lasted) const;

  SensorCheck<Duration> check_;
  /// The first of the present run of equal values.
  Measurement first_;
  std::uint32_t length_ = 0;
  /// Of the runs that ended without having been taken for stuck.
  std::uint32_t longest_ = 0;
  std::uint32_t runs_ = 0;
  bool stuck_ = false;
};

}  // namespace edge::cleaning
