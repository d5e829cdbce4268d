#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/observation.h"
#include "core/time.h"

namespace edge::readers {

/// A device's own clock. It may count from 1970, from its boot or from anything else, so only
/// differences mean something.
struct DeviceClock {};
using DeviceTime = std::chrono::time_point<DeviceClock, Duration>;

/// The stamp of something that the device did not stamp.
inline constexpr DeviceTime kUnstamped{};

/// Any count will do: the top bits are dropped, so that no difference overflows.
constexpr DeviceTime deviceMicroseconds(std::uint64_t count) {
  return DeviceTime(Duration(static_cast<std::int64_t>(count << 4 >> 4)));
}

/// Maps one device's clock onto the agent's timeline.
///
/// The offset between the two is the least `received - stamp` seen, since delay only ever adds to
/// that. A backlog therefore keeps its spacing, and a clock that jumps ahead is followed at once.
/// A clock that was set back looks like a backlog, and is told from one in three ways: it stamps
/// something well before the reader's progress, its lag stays the same, or it stands still.
class ClockMap {
 public:
  /// Learns from a stamp that arrived at `received`, from a reader that had told all it heard up
  /// to `progress` (kLongAgo when it has only just connected).
  void learn(DeviceTime stamp, Time received, Time progress);

  /// When `stamp` was; `received` when there is no credible answer. Never after `received`.
  Time timeOf(DeviceTime stamp, Time received, Time progress) const;

  /// Learns from reads that arrived together, and sets the time of each from its stamp. Reads that
  /// were stamped in order stay in order. Gives the latest time, or kLongAgo for no reads.
  Time place(std::span<Read> reads, std::span<const DeviceTime> stamps, Time received,
             Time progress);

 private:
  Time mapped(DeviceTime stamp) const { return Time(stamp.time_since_epoch() + *offset_); }
  void anchor(DeviceTime stamp, Time received);
  bool standsStill(DeviceTime stamp, Time received);
  void absorbSteadyLag(Duration lag, Time received);
  Time placeRun(std::span<Read> reads, std::span<const DeviceTime> stamps, DeviceTime newest,
                Time received);

  std::optional<Duration> offset_;
  Time drifted_until_;

  DeviceTime highest_;
  Time still_since_ = kNever;

  Time window_start_;
  std::optional<Duration> least_lag_;
  Duration previous_least_lag_{};

  /// The newest read placed so far.
  DeviceTime last_stamp_ = DeviceTime::max();
  Time last_time_;
};

}  // namespace edge::readers
