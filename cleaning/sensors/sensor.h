#pragma once

#include <optional>
#include <vector>

#include "cleaning/sensors/cadence.h"
#include "cleaning/sensors/repeats.h"
#include "cleaning/sensors/sample.h"
#include "cleaning/sensors/sensor_spec.h"
#include "cleaning/sensors/spikes.h"

namespace edge::cleaning {

/// Turns one sensor's readings, and its silences, into samples.
///
///     range -> spikes -> stuck -> smoothing -> deadband
class Sensor {
 public:
  /// What one call came to.
  struct Outcome {
    std::vector<SensorSample> samples;
    int within_deadband = 0;
    bool duplicate = false;
  };

  explicit Sensor(SensorSpec spec);

  const SensorSpec& spec() const { return spec_; }

  /// `now` is later than the reading's own time when that was delayed.
  Outcome onReading(Measurement reading, Time now);

  /// When onDeadline() next has something to do, or kNever.
  Time nextDeadline() const;
  Outcome onDeadline(Time now);

  /// Its silence counts from `now`, and the time before that is no gap to fill or learn from.
  void listenFrom(Time now);
  /// Nobody is listening any more: gives what is held, and sets no deadline.
  Outcome stopListening();

  /// What is known of its state.
  bool isStale() const { return stale_; }
  bool isStuck() const { return stuck_; }
  bool wasEverHeard() const { return latest_.has_value(); }

  /// Takes in a sample that it gave before a restart.
  void recall(const SensorSample& sample);
  void skip(Duration downtime) { repeats_.skip(downtime); }
  /// It comes back with nobody listening.
  static void archive(auto& self, auto& archive) {
    archive(self.spikes_, self.repeats_, self.cadence_, self.latest_, self.believed_, self.given_,
            self.stale_, self.stuck_);
  }

 private:
  void pass(const std::vector<SpikeJudge::Judged>& judged, Outcome& outcome);
  void believe(Measurement reading, bool step, Outcome& outcome);
  SensorSample rejected(Measurement reading, Quality quality) const;
  double smoothed(Measurement reading, bool step) const;
  void give(SensorSample sample, Outcome& outcome);

  std::optional<Duration> interval() const;
  Time releaseDue() const;
  Time fillDue() const;
  Time staleDue() const;
  Duration fillStep() const;

  SensorSpec spec_;
  SpikeJudge spikes_;
  Repeats repeats_;
  Cadence cadence_;

  /// The latest reading, believed or not.
  std::optional<Measurement> latest_;
  /// The latest value that was believed, after smoothing.
  std::optional<Measurement> believed_;
  /// The latest sample that was given, if it was of a believed reading.
  std::optional<Measurement> given_;
  /// The start of the present silence, or kNever when nobody is listening.
  Time silent_since_ = kNever;
  /// The present silence began with a reading.
  bool silent_since_reading_ = false;
  int fills_ = 0;
  bool stale_ = false;
  bool stuck_ = false;
};

}  // namespace edge::cleaning
