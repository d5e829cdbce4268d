// The part of Passage that tells, without waiting for a verdict, that a moving tag is in it.

#include <algorithm>

#include "cleaning/portals/passage.h"

namespace edge::cleaning {
namespace {

/// A read this recent shows where a tag is now.
constexpr Duration kNow = 1s;
/// It is compared with those from before this, which is long enough for a slow belt to move it.
constexpr Duration kEarlier = 4s;
/// The rise, in dB, that shows a tag to be moving: on its own, and amid others that are.
constexpr float kRiseAlone = 9;
constexpr float kRiseInGroup = 3;
/// A tag that goes along the dock was heard about as well by the last door within this time.
constexpr Duration kLastDoor = 6s;
constexpr float kAboveStrays = 2;

}  // namespace

void Passage::sight(const Group& group, Time now) {
  for (const Mover* mover : group.leaders) {
    if (hasRisen(*mover, kRiseAlone, now)) emitSighting(visits_[mover->slot], now);
  }
  const auto is_sighted = [](const Mover* mover) { return mover->visit->sighted; };
  if (now - group.end > kNow || std::ranges::count_if(group.leaders, is_sighted) < 2) return;

  std::optional<Membership> membership;
  for (const auto* movers : {&group.leaders, &group.others}) {
    for (const Mover* mover : *movers) {
      if (!hasRisen(*mover, kRiseInGroup, now)) continue;
      if (!membership) membership.emplace(membershipOf(group, Direction::kNone));
      if (membership->signsOf(*mover->visit).lone_reads > 0) continue;
      emitSighting(visits_[mover->slot], now);
    }
  }
}

void Passage::sightAlone(const Mover& mover, Time now) {
  // Before both sides have heard it, it must be nearer than strays come at this portal.
  const float above_strays = levels_.strayPeak().value_or(kUnheard) + kAboveStrays;
  const float least = std::min(above_strays, levels_.usualPeak().value_or(above_strays));
  if (hasSides() && mover.shape.peak >= std::max(least, levels_.near()) &&
      hasRisen(mover, kRiseAlone, now) &&
      rivalFor(*mover.visit, now - kLastDoor, kNever).margin > kClearlyElsewhere) {
    emitSighting(visits_[mover.slot], now);
  }
}

bool Passage::hasRisen(const Mover& mover, float least, Time now) const {
  const Visit& visit = *mover.visit;
  if (visit.sighted || now - visit.lastRead() > kNow || (visit.seenOnce() && flood_.isUnsure())) {
    return false;
  }
  const auto recent = visit.trace().between(now - kNow, kNever);
  auto before = visit.historyBefore(now - kEarlier);
  if (before.empty() && !visit.appeared) {
    // Of a tag that may have lain there all along, only its first reads say how it was heard.
    before = visit.trace().between(kLongAgo, visit.began() + Duration(kNow) / 2);
  }
  const auto rise = [&](Side side) {
    return peakOf(recent, side) - std::max(peakOf(before, side), levels_.edge());
  };
  return std::max(rise(Side::kInside), rise(Side::kOutside)) >= least &&
         rivalFor(visit, now - kNow, kNever).margin > 0;
}

void Passage::emitSighting(Visit& visit, Time time) {
  visit.sighted = true;
  context_.emitter.emitSighting(visit.epc, spec_.place, visit.began(),
                                std::min(time, visit.lastRead()));
}

}  // namespace edge::cleaning
