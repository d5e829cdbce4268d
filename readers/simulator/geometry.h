#pragma once

#include <cmath>

namespace edge::readers::simulator {

/// A point or a direction, in metres. The dock wall is y = 0, the building is y > 0, and z is up.
struct Vec {
  double x = 0;
  double y = 0;
  double z = 0;
};

constexpr Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec operator*(Vec a, double scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
constexpr double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double length(Vec a) { return std::sqrt(dot(a, a)); }

inline Vec unit(Vec a) {
  const double size = length(a);
  return size > 0 ? a * (1 / size) : Vec{1, 0, 0};
}

/// Where something stands and which way it faces. In its own frame, x points ahead.
struct Pose {
  Vec position;
  Vec heading{1, 0, 0};

  Vec turned(Vec own) const {
    return {own.x * heading.x - own.y * heading.y, own.x * heading.y + own.y * heading.x, own.z};
  }
  Vec toWorld(Vec own) const { return position + turned(own); }
  Vec toOwn(Vec world) const {
    const Vec offset = world - position;
    return {dot(offset, heading), offset.y * heading.x - offset.x * heading.y, offset.z};
  }
};

/// A straight line on the floor plan.
struct Segment {
  Vec from;
  Vec to;

  /// Positive when `point` is on the left.
  constexpr double side(Vec point) const {
    return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
  }
  constexpr bool crosses(const Segment& other) const {
    return side(other.from) * side(other.to) < 0 && other.side(from) * other.side(to) < 0;
  }
};

}  // namespace edge::readers::simulator
