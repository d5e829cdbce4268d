#include "cleaning/sensors/sensor.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace edge::cleaning {
namespace {

/// Three readings in a row may be lost, and the fourth be a little late.
constexpr double kStaleIntervals = 4.5;
/// A reconnection takes this long, however quick the sensor is.
constexpr Duration kLeastStaleTime = 30s;
/// Longer than loggers are set to, for a sensor whose interval is not yet known.
constexpr Duration kStaleTimeUnlearnt = 2h;
constexpr Duration kHoldUnlearnt = 1min;
/// A jump waits no longer than this for the next reading, so that a slow sensor's alarm is prompt.
constexpr Duration kLongestHold = 20min;
constexpr Duration kShortestFillStep = 1s;

Duration times(double factor, Duration span) { return fromSeconds(factor * toSeconds(span)); }

}  // namespace

Sensor::Sensor(SensorSpec spec)
    : spec_(std::move(spec)), spikes_(spec_.spike), repeats_(spec_.stuck) {}

Sensor::Outcome Sensor::onReading(Measurement reading, Time now) {
  Outcome outcome;
  if (latest_ && reading.time == latest_->time && reading.value == latest_->value) {
    outcome.duplicate = true;
    return outcome;
  }
  const bool in_range = spec_.allows(reading.value);
  if (latest_ && reading.time < latest_->time) {
    outcome.samples.push_back(
        in_range ? SensorSample{reading.time, Quality::kUnchecked, reading.value}
                 : SensorSample{reading.time, Quality::kOutOfRange, {}, reading.value});
    return outcome;
  }

  if (silent_since_reading_ && reading.time > latest_->time) {
    cadence_.addGap(reading.time - latest_->time);
  }
  latest_ = reading;
  listenFrom(now);
  silent_since_reading_ = true;
  stale_ = false;

  if (in_range) {
    pass(spikes_.add(reading), outcome);
  } else {
    pass(spikes_.release(), outcome);
    give(rejected(reading, Quality::kOutOfRange), outcome);
  }
  return outcome;
}

void Sensor::pass(const std::vector<SpikeJudge::Judged>& judged, Outcome& outcome) {
  for (const auto& [reading, verdict] : judged) {
    if (verdict == SpikeJudge::Verdict::kSpike) {
      give(rejected(reading, Quality::kSpike), outcome);
    } else {
      believe(reading, verdict == SpikeJudge::Verdict::kStep, outcome);
    }
  }
}

void Sensor::believe(Measurement reading, bool step, Outcome& outcome) {
  const bool was_stuck = std::exchange(stuck_, repeats_.add(reading));
  const double value = smoothed(reading, step);
  believed_ = {reading.time, value};

  SensorSample sample{reading.time, Quality::kGood, value};
  if (spec_.smooth != Duration{}) sample = {reading.time, Quality::kSmoothed, value, reading.value};
  if (given_ && stuck_ == was_stuck && std::abs(value - given_->value) < spec_.deadband) {
    if (reading.time - given_->time < spec_.heartbeat) {
      ++outcome.within_deadband;
      return;
    }
    sample.quality = Quality::kSteady;
  }
  if (stuck_) sample.quality = Quality::kStuck;
  outcome.samples.push_back(sample);
  given_ = believed_;
}

double Sensor::smoothed(Measurement reading, bool step) const {
  if (spec_.smooth == Duration{} || step || !believed_) return reading.value;
  const double elapsed = toSeconds(reading.time - believed_->time);
  const double weight = elapsed / (elapsed + toSeconds(spec_.smooth));
  return std::lerp(believed_->value, reading.value, weight);
}

SensorSample Sensor::rejected(Measurement reading, Quality quality) const {
  SensorSample sample{reading.time, quality, std::nullopt, reading.value};
  if (spec_.fill != Duration{} && believed_ && reading.time - believed_->time <= spec_.fill) {
    sample.value = believed_->value;
  }
  return sample;
}

void Sensor::give(SensorSample sample, Outcome& outcome) {
  outcome.samples.push_back(sample);
  // The next good reading shows that the trouble is over, whatever the deadband.
  given_.reset();
}

Time Sensor::nextDeadline() const {
  if (silent_since_ == kNever) return kNever;
  if (spikes_.isHolding()) return std::min(releaseDue(), staleDue());
  return std::min(fillDue(), staleDue());
}

Sensor::Outcome Sensor::onDeadline(Time now) {
  Outcome outcome;
  if (spikes_.isHolding()) {
    pass(spikes_.release(), outcome);
  } else if (fillDue() <= now) {
    ++fills_;
    give({latest_->time + fills_ * fillStep(), Quality::kFilled, believed_->value}, outcome);
  } else {
    stale_ = true;
    give({now, Quality::kStale}, outcome);
  }
  return outcome;
}

void Sensor::listenFrom(Time now) {
  silent_since_ = now;
  silent_since_reading_ = false;
  fills_ = 0;
}

Sensor::Outcome Sensor::stopListening() {
  Outcome outcome;
  pass(spikes_.release(), outcome);
  for (SensorSample& sample : outcome.samples) sample.unsettled = true;
  listenFrom(kNever);
  return outcome;
}

void Sensor::recall(const SensorSample& sample) {
  if (sample.quality == Quality::kUnchecked) return;
  given_.reset();
  if (sample.quality == Quality::kFilled) return;
  stale_ = sample.quality == Quality::kStale;
  if (stale_) return;

  const Measurement reading{sample.end, sample.raw.value_or(sample.value.value_or(0))};
  if (!latest_ || latest_->time <= reading.time) latest_ = reading;
  const bool believed = sample.quality != Quality::kSpike && sample.quality != Quality::kOutOfRange;
  spikes_.recall(reading, believed);
  if (!believed) return;
  stuck_ = sample.quality == Quality::kStuck;
  repeats_.recall(reading, stuck_);
  given_ = believed_ = {reading.time, sample.value.value_or(reading.value)};
}

std::optional<Duration> Sensor::interval() const {
  return spec_.interval ? spec_.interval : cadence_.usual();
}

Duration Sensor::fillStep() const { return std::max(kShortestFillStep, *interval()); }

// A reading is missed once it is half an interval overdue.

Time Sensor::releaseDue() const {
  const auto usual = interval();
  return silent_since_ + (usual ? std::min(kLongestHold, times(1.5, *usual)) : kHoldUnlearnt);
}

Time Sensor::fillDue() const {
  if (spec_.fill == Duration{} || stale_ || !silent_since_reading_ || !believed_ || !interval()) {
    return kNever;
  }
  const Duration ahead = (fills_ + 1) * fillStep();
  if (latest_->time + ahead - believed_->time > spec_.fill) return kNever;
  return silent_since_ + ahead + fillStep() / 2;
}

Time Sensor::staleDue() const {
  if (!spec_.stale.on || stale_) return kNever;
  if (spec_.stale.fixed) return silent_since_ + *spec_.stale.fixed;
  const auto gap = spec_.interval ? spec_.interval : cadence_.longest();
  if (!gap) return silent_since_ + kStaleTimeUnlearnt;
  const Duration filled = spec_.fill == Duration{} ? Duration{} : spec_.fill + fillStep();
  return silent_since_ + std::max({kLeastStaleTime, times(kStaleIntervals, *gap), filled});
}

}  // namespace edge::cleaning
