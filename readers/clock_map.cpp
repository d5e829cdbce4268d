#include "readers/clock_map.h"

#include <algorithm>

namespace edge::readers {
namespace {

/// The offset may grow by 200 parts per million: two cheap crystals, off in opposite ways.
constexpr int kTimePerDrift = 5000;
/// No reader holds a read back for this long while it sends later ones.
constexpr Duration kMostDisorder = 2s;
/// How old the reads may be that a reader kept for us while we were not connected.
constexpr Duration kOldestHeldRead = 1min;
/// A longer gap between two neighbouring reads may be a step of the clock.
constexpr Duration kLongestGapInRun = 1min;
/// Some clocks tick in whole seconds.
constexpr Duration kLongestTick = 1500ms;
/// A backlog's lag shrinks or grows by more than kLagJitter from one window to the next.
constexpr Duration kLagWindow = 1s;
constexpr Duration kLagJitter = 100ms;
/// A steady lag may yet be a slow link, so it is absorbed in steps too small to look like absence.
constexpr Duration kMostAbsorbedInWindow = 500ms;

Time earliestCredible(Time received, Time progress) {
  return progress == kLongAgo ? received - kOldestHeldRead : progress - kMostDisorder;
}

}  // namespace

void ClockMap::learn(DeviceTime stamp, Time received, Time progress) {
  if (stamp == kUnstamped) return;
  const bool still = standsStill(stamp, received);
  if (!offset_ || still || mapped(stamp) < earliestCredible(received, progress)) {
    return anchor(stamp, received);
  }
  const Duration drift = (received - drifted_until_) / kTimePerDrift;
  drifted_until_ += drift * kTimePerDrift;
  *offset_ += std::min(drift, received - mapped(stamp));
  absorbSteadyLag(received - mapped(stamp), received);
}

void ClockMap::anchor(DeviceTime stamp, Time received) {
  offset_ = received.time_since_epoch() - stamp.time_since_epoch();
  drifted_until_ = window_start_ = received;
  highest_ = stamp;
  least_lag_.reset();
  previous_least_lag_ = {};
}

bool ClockMap::standsStill(DeviceTime stamp, Time received) {
  still_since_ = stamp > highest_ ? kNever : std::min(still_since_, received);
  highest_ = std::max(highest_, stamp);
  return received - still_since_ > kLongestTick;
}

void ClockMap::absorbSteadyLag(Duration lag, Time received) {
  least_lag_ = std::min(least_lag_.value_or(lag), lag);
  if (received - window_start_ < kLagWindow) return;
  const Duration shared = std::min(*least_lag_, previous_least_lag_);
  const bool steady =
      shared > kLagJitter && std::chrono::abs(*least_lag_ - previous_least_lag_) < kLagJitter;
  const Duration absorbed = steady ? std::min(shared, kMostAbsorbedInWindow) : Duration();
  *offset_ += absorbed;
  previous_least_lag_ = *least_lag_ - absorbed;
  least_lag_.reset();
  window_start_ = received;
}

Time ClockMap::timeOf(DeviceTime stamp, Time received, Time progress) const {
  if (stamp == kUnstamped || !offset_) return received;
  const Time time = mapped(stamp);
  return time < earliestCredible(received, progress) ? received : std::min(time, received);
}

Time ClockMap::place(std::span<Read> reads, std::span<const DeviceTime> stamps, Time received,
                     Time progress) {
  Time latest = kLongAgo;
  while (!stamps.empty()) {
    // A run is reads with no step of the clock among them, which can share one offset.
    DeviceTime newest = stamps.front();
    std::size_t size = 1;
    for (; size < stamps.size(); ++size) {
      const Duration jump = stamps[size] - newest;
      if (jump < -kMostDisorder || jump > kLongestGapInRun) break;
      newest = std::max(newest, stamps[size]);
    }
    learn(newest, received, progress);
    latest = std::max(latest, placeRun(reads.first(size), stamps.first(size), newest, received));
    reads = reads.subspan(size);
    stamps = stamps.subspan(size);
  }
  return latest;
}

Time ClockMap::placeRun(std::span<Read> reads, std::span<const DeviceTime> stamps,
                        DeviceTime newest, Time received) {
  Time latest = kLongAgo;
  for (std::size_t i = 0; i < reads.size(); ++i) {
    Time time = stamps[i] == kUnstamped ? received : mapped(stamps[i]);
    // The offset may have just shrunk, which must not put this read before an older one.
    if (stamps[i] >= last_stamp_) time = std::max(time, last_time_);
    reads[i].time = time;
    latest = std::max(latest, time);
  }
  if (newest != kUnstamped) {
    last_stamp_ = newest;
    last_time_ = latest;
  }
  return latest;
}

}  // namespace edge::readers
