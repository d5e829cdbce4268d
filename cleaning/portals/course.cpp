#include "cleaning/portals/course.h"

#include <algorithm>
#include <cmath>

namespace edge::cleaning {
namespace {

/// Balances, in dB. Two antennas' gains differ by a few, which can make a slow walk look like a
/// return, so a return needs more than a change of side does, and more again against a clear lag.
constexpr float kChangedSide = 3;
constexpr float kSameSide = 5;
constexpr float kSameSideDespiteLag = 8;
constexpr float kClearLag = 0.5;
constexpr int kReadsForLag = 10;
/// A tag with both ends this clear, and this many reads, is believed against its group.
constexpr float kCertainSide = 8;
constexpr int kReadsToBeCertain = 8;

Course courseOf(const Mover& mover) {
  Course course = mover.shape.course;
  if (mover.visit->isDwelling()) course.opening = mover.visit->openingBeforeDwelling();
  return course;
}

float lesserEnd(const Course& course) {
  return std::min(std::abs(course.opening), std::abs(course.closing));
}

Heading headingOf(const Course& course) {
  const bool changes_side = course.opening * course.closing < 0;
  if (changes_side && lesserEnd(course) >= kChangedSide) {
    return {course.closing > 0 ? Direction::kOut : Direction::kIn, true, 2 + lesserEnd(course)};
  }
  // A tag that turns back has a trace that is the same backwards, and so no lag between the sides.
  const bool lags = std::abs(course.lag) >= kClearLag && course.fewer_reads >= kReadsForLag;
  const float needed = lags ? kSameSideDespiteLag : kSameSide;
  if (course.lag == 0 || (!changes_side && lesserEnd(course) >= needed)) return {};
  return {course.lag > 0 ? Direction::kOut : Direction::kIn, false,
          3.0 * std::min(std::abs(course.lag) / kClearLag, 1.0F)};
}

}  // namespace

Direction certainDirectionOf(const Mover& mover) {
  const Course course = courseOf(mover);
  const Heading heading = headingOf(course);
  const bool certain = heading.evident && mover.shape.reads >= kReadsToBeCertain &&
                       lesserEnd(course) >= kCertainSide;
  return certain ? heading.direction : Direction::kNone;
}

Heading headingOf(const Group& group) {
  // Where two loads meet in the door, this is the heading of the larger.
  const auto going = [&](Direction direction) {
    return std::ranges::count_if(
        group.leaders, [&](const Mover* mover) { return certainDirectionOf(*mover) == direction; });
  };
  const Direction most =
      going(Direction::kIn) > going(Direction::kOut) ? Direction::kIn : Direction::kOut;
  Course sum;
  float total = 0;
  for (const Mover* mover : group.leaders) {
    if (contradicts(*mover, most)) continue;
    const Course course = courseOf(*mover);
    const auto weight = static_cast<float>(mover->weight());
    sum.opening += weight * course.opening;
    sum.closing += weight * course.closing;
    sum.lag += weight * course.lag;
    sum.fewer_reads += course.fewer_reads;
    total += weight;
  }
  return headingOf(
      Course{sum.opening / total, sum.closing / total, sum.lag / total, sum.fewer_reads});
}

bool contradicts(const Mover& mover, Direction direction) {
  const Direction own = certainDirectionOf(mover);
  return own != Direction::kNone && own != direction;
}

}  // namespace edge::cleaning
