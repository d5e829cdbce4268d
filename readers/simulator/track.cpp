#include "readers/simulator/track.h"

#include <algorithm>

namespace edge::readers::simulator {
namespace {

/// In m/s², gentle enough to keep cases on a pallet.
constexpr double kAcceleration = 1.0;
/// Corners are rounded over this many metres on each side.
constexpr double kCornerMetres = 0.8;

}  // namespace

Vec Track::Move::pointAt(double distance) const {
  for (std::size_t next = 1; next < points.size(); ++next) {
    const Vec leg = points[next] - points[next - 1];
    const double size = length(leg);
    if (distance < size || next + 1 == points.size()) {
      return points[next - 1] + unit(leg) * distance;
    }
    distance -= size;
  }
  return points.back();
}

Pose Track::Move::at(Time time) const {
  const double ramp = speed / kAcceleration;
  const double since = toSeconds(std::min(time, end) - start);
  const double left = toSeconds(end - start) - since;
  double distance = speed * (since - ramp / 2);
  if (since < ramp) distance = kAcceleration * since * since / 2;
  if (left < ramp) distance = metres - kAcceleration * left * left / 2;

  const Vec behind = pointAt(distance - kCornerMetres);
  const Vec ahead = pointAt(distance + kCornerMetres);
  const Vec facing = unit(reverse ? behind - ahead : ahead - behind);
  const double turned = std::min(1.0, distance / kCornerMetres);
  return {(behind + ahead) * 0.5, unit(first_heading * (1 - turned) + facing * turned)};
}

Track& Track::waitUntil(Time time) {
  end_ = std::max(end_, time);
  return *this;
}

Track& Track::drive(const std::vector<Vec>& points, double speed) {
  Move move{.start = end_, .points = {last_.position}, .first_heading = last_.heading};
  for (const Vec& point : points) {
    move.metres += length(point - move.points.back());
    move.points.push_back(point);
  }
  move.reverse = dot(unit(points.front() - last_.position), last_.heading) < -0.5;
  move.speed = std::min(speed, std::sqrt(move.metres * kAcceleration));
  move.end = end_ += fromSeconds(move.metres / move.speed + move.speed / kAcceleration);
  last_ = move.at(end_);
  moves_.push_back(std::move(move));
  return *this;
}

Time Track::crossing(double y) const {
  const Move& move = moves_.back();
  const bool from_above = move.points.front().y > y;
  Time time = move.start;
  while (time < move.end && (move.at(time).position.y > y) == from_above) time += 10ms;
  return time;
}

Pose Track::at(Time time) const {
  if (moves_.empty() || time >= moves_.back().end) return last_;
  const auto next = std::upper_bound(moves_.begin(), moves_.end(), time,
                                     [](Time when, const Move& move) { return when < move.start; });
  return next == moves_.begin() ? first_ : std::prev(next)->at(time);
}

bool Track::isMoving(Time time, Duration margin) const {
  return std::any_of(moves_.begin(), moves_.end(), [&](const Move& move) {
    return time >= move.start - margin && time < move.end + margin;
  });
}

}  // namespace edge::readers::simulator
