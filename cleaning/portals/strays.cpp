#include "cleaning/portals/strays.h"

#include <algorithm>
#include <cmath>

#include "cleaning/portals/course.h"

namespace edge::cleaning {
namespace {

using Progress = Visit::Progress;

/// More tags than this, each read once, are no load that a reader could have missed again.
constexpr std::ptrdiff_t kMostSeenOnce = 2000;
/// A change of level that frequency hopping does not explain.
constexpr float kMovedBy = 8;
/// A weak tag that is in view for longer than this, and flat, lies there.
constexpr Duration kLongestWeakPass = 8s;
/// How far beyond its companions' reads those of a weak tag may reach.
constexpr Duration kWithinCompany = 1s;
/// Nothing goes round and through again this fast.
constexpr Duration kShortestLap = 4s;
/// Within this time, a second pass must be as convincing as the first.
constexpr Duration kEcho = 20s;
constexpr float kAsStrong = 6;

/// The time for which the members that are believed on their own were in view.
struct Company {
  Time first = kNever;
  Time last = kLongAgo;

  bool covers(const Shape& shape) const {
    return shape.first >= first - kWithinCompany && shape.last <= last + kWithinCompany;
  }
};

bool hasStoodStill(const Mover& mover, bool has_sides) {
  const Visit& visit = *mover.visit;
  const Shape& shape = mover.shape();
  if (has_sides && showsCrossing(mover)) return false;
  if (mover.progress == Progress::kSettled)
    return has_sides || shape.fall < kMovedBy || shape.rise < kMovedBy;
  const auto level = visit.parkedLevel();
  if (!level) return false;
  if (visit.isDwelling()) return mover.progress != Progress::kSilent;
  return shape.peak - *level < kMovedBy;
}

}  // namespace

double chanceOf(double margin, double scale) {
  return 0.5 + 0.5 * margin / std::sqrt(margin * margin + scale * scale);
}

void rejectFlood(Group group, bool overflowing) {
  const auto seen_once = [](const Mover& mover) { return mover.visit->seenOnce(); };
  const auto count = std::ranges::count_if(group, seen_once);
  const auto others = std::ssize(group) - count;
  // A reader set to report each tag once has no others.
  const bool outnumbered = others > 0 && count > 4 * others + 20;
  if (!overflowing && !outnumbered && count <= kMostSeenOnce) return;
  for (Mover& mover : group) {
    if (seen_once(mover)) mover.verdict = Verdict::kFlood;
  }
}

void rejectParkedAndFaint(Group group, const Levels& levels, bool has_sides) {
  Company company;
  for (Mover& mover : group) {
    if (mover.passes() && hasStoodStill(mover, has_sides)) mover.verdict = Verdict::kParked;
    if (!mover.passes() || mover.shape().peak < levels.doubtfulBelow()) continue;
    company.first = std::min(company.first, mover.shape().first);
    company.last = std::max(company.last, mover.shape().last);
  }
  for (Mover& mover : group) {
    const Shape& shape = mover.shape();
    mover.evident = shape.fall >= kMovedBy;
    if (!mover.passes() || shape.peak >= levels.doubtfulBelow()) continue;
    if (company.covers(shape) && !mover.visit->parkedLevel()) continue;
    const bool moved =
        (has_sides && showsCrossing(mover)) || std::min(shape.rise, shape.fall) >= kMovedBy;
    if (levels.isFaint(shape.peak)) {
      mover.verdict = Verdict::kFaint;
    } else if (shape.length() > kLongestWeakPass && !moved) {
      mover.verdict = Verdict::kParked;
    } else {
      mover.confidence *= 0.8;
    }
  }
}

void rejectRepeats(Group group) {
  for (Mover& mover : group) {
    const Visit::LastPass& last = mover.visit->lastPass();
    const Duration since = mover.shape().crossing - last.crossing;
    if (!mover.passes() || since >= kEcho) continue;
    const bool repeat =
        mover.direction == Direction::kNone
            ? since < kShortestLap || mover.shape().peak < last.peak - kAsStrong
            : !mover.evident || (mover.direction == last.direction && since < kEcho / 2);
    if (repeat) mover.verdict = Verdict::kRepeat;
  }
}

}  // namespace edge::cleaning
