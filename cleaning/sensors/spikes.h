#pragma once

#include <cstdint>
#include <vector>

#include "cleaning/sensors/sample.h"
#include "cleaning/sensors/sensor_spec.h"

namespace edge::cleaning {

/// Tells spikes from real steps. Their size cannot, as both may be large. What follows can: an
/// electrical fault ends as abruptly as it began, while anything with mass stays, or drifts back.
/// So a jump is held for up to two more readings, and all else passes at once.
class SpikeJudge {
 public:
  enum class Verdict : std::uint8_t { kOrdinary, kStep, kSpike };
  struct Judged {
    Measurement reading;
    Verdict verdict = Verdict::kOrdinary;
  };

  explicit SpikeJudge(SensorCheck<double> check) : check_(check) {}

  /// Gives the readings that are now decided, oldest first.
  std::vector<Judged> add(Measurement reading);
  /// No reading came to tell: believes what is held.
  std::vector<Judged> release();
  bool isHolding() const { return !held_.empty(); }
  /// For a reading that was judged before a restart.
  void recall(Measurement reading, bool believed);

  static void archive(auto& self, auto& archive) {
    archive(self.held_, self.level_, self.unrest_, self.believed_);
  }

 private:
  bool isJump(double value) const;
  double toleranceAfter(const Measurement& held) const;
  /// For a reading that follows held ones: it is at the old level again, or far from it too.
  bool isBack(double value) const;
  bool isStillAway(double value) const;
  void believe(double value);

  SensorCheck<double> check_;
  std::vector<Measurement> held_;
  /// The last value that was believed.
  double level_ = 0;
  /// The largest recent change from one believed value to the next.
  double unrest_ = 0;
  int believed_ = 0;
};

}  // namespace edge::cleaning
