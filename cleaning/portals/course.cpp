#include "cleaning/portals/course.h"

#include <algorithm>
#include <cmath>

#include "cleaning/portals/strays.h"

namespace edge::cleaning {
namespace {

/// A balance, in dB, that puts a tag on one side: more than two antennas' gains differ by.
constexpr double kClearSide = 5;
/// A tag with both ends this clear, and this many reads, is believed against its group.
constexpr double kCertainSide = 10;
constexpr int kReadsToBeCertain = 12;
/// A tag that turns back has a trace that is the same backwards, and so no lag between the sides.
constexpr double kLagOfCrossing = 0.5;

struct Course {
  double opening = 0;
  double closing = 0;
  double lag = 0;

  bool crosses(double margin) const {
    return opening * closing < 0 && std::min(std::abs(opening), std::abs(closing)) >= margin;
  }
  bool returns(double margin) const {
    return opening * closing > 0 && std::min(std::abs(opening), std::abs(closing)) >= margin;
  }
};

Course courseOf(const Mover& mover) {
  const Shape& shape = mover.shape();
  Course course{shape.opening_balance, shape.closing_balance, shape.outside_lag};
  const auto origin = mover.visit->origin();
  if (origin && (mover.visit->isDwelling() || std::abs(course.opening) < kClearSide)) {
    course.opening = *origin == Side::kOutside ? kClearSide : -kClearSide;
  }
  return course;
}

/// The weighted mean course of the members for which `counts` is true.
template <typename Counts>
Course pooledCourse(Group group, Counts counts) {
  Course sum;
  double total = 0;
  for (const Mover& mover : group) {
    if (!counts(mover)) continue;
    const Course course = courseOf(mover);
    sum.opening += mover.weight() * course.opening;
    sum.closing += mover.weight() * course.closing;
    sum.lag += mover.weight() * course.lag;
    total += mover.weight();
  }
  return total == 0 ? sum : Course{sum.opening / total, sum.closing / total, sum.lag / total};
}

void follow(Mover& mover, const Course& course) {
  if (course.crosses(kClearSide / 2)) {
    mover.direction = course.closing > 0 ? Direction::kOut : Direction::kIn;
    mover.evident = true;
    mover.confidence *= chanceOf(std::abs(course.closing - course.opening), 2);
  } else if (course.lag == 0 ||
             (course.returns(kClearSide) && std::abs(course.lag) < kLagOfCrossing)) {
    mover.verdict = Verdict::kTurnedBack;
  } else {
    mover.direction = course.lag > 0 ? Direction::kOut : Direction::kIn;
    mover.evident = false;
    mover.confidence *= chanceOf(std::abs(course.lag), 0.25);
  }
}

}  // namespace

bool showsCrossing(const Mover& mover) { return courseOf(mover).crosses(kClearSide); }

void findDirections(Group group) {
  const Course pooled = pooledCourse(group, [](const Mover& mover) { return mover.passes(); });
  for (Mover& mover : group) {
    if (!mover.passes()) continue;
    const Course own = courseOf(mover);
    const bool certain = mover.shape().reads >= kReadsToBeCertain &&
                         (own.crosses(kCertainSide) || own.returns(kCertainSide));
    follow(mover, certain ? own : pooled);
  }
}

}  // namespace edge::cleaning
