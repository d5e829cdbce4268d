#pragma once

#include <vector>

#include "core/time.h"
#include "readers/simulator/geometry.h"

namespace edge::readers::simulator {

/// Where something is at each time: a chain of moves, each from rest to rest, planned ahead.
class Track {
 public:
  Track(Time start, Pose pose) : first_(pose), last_(pose), start_(start), end_(start) {}

  Track& waitUntil(Time time);
  Track& wait(double seconds) { return waitUntil(end_ + fromSeconds(seconds)); }

  /// Goes through `points` at up to `speed` m/s, in reverse if the first one lies behind.
  Track& drive(const std::vector<Vec>& points, double speed);

  Time start() const { return start_; }
  /// When the plan runs out, and where it stays from then on.
  Time end() const { return end_; }
  const Pose& last() const { return last_; }

  /// When the latest move, which must reach it, first crosses the line at `y`.
  Time crossing(double y) const;

  Pose at(Time time) const;

  /// True during a move, and within `margin` of one.
  bool isMoving(Time time, Duration margin = {}) const;

 private:
  struct Move {
    Time start;
    Time end;
    std::vector<Vec> points;
    double metres = 0;
    double speed = 0;
    bool reverse = false;
    Vec first_heading;

    Vec pointAt(double distance) const;
    Pose at(Time time) const;
  };

  std::vector<Move> moves_;
  Pose first_;
  Pose last_;
  Time start_;
  Time end_;
};

}  // namespace edge::readers::simulator
