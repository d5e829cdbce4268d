// The part of Passage that tells, without waiting for a verdict, that a moving tag is in it.

#include <algorithm>

#include "cleaning/portals/passage.h"

namespace edge::cleaning {
namespace {

/// A read this recent shows where a tag is now.
constexpr Duration kNow = 1s;
/// It is compared with those from before this, which is long enough for a slow belt to move it.
constexpr Duration kEarlier = 4s;
/// Long enough for a tag that lies still to be heard on a good channel.
constexpr Duration kFirstReads = 2s;
/// The rise, in dB, that shows a tag to be moving: on its own, and amid others that are.
constexpr float kRiseAlone = 9;
constexpr float kRiseInGroup = 3;
/// A forklift that goes by reflects more power to a tag that lies near.
constexpr float kRiseFromLying = 6.5;
constexpr std::size_t kSamplesOfLying = 6;
/// A tag that goes along the dock was heard about as well by the last door within this time.
constexpr Duration kLastDoor = 6s;
constexpr float kAboveStrays = 2;

}  // namespace

void Passage::sight(std::span<const Mover> movers, Time now) {
  for (const Mover& mover : movers) {
    if (mover.visit->seemsStill(levels_)) continue;
    if (!mover.leads) {
      sightAlone(mover, now);
    } else if (hasRisen(mover, kRiseAlone, now)) {
      emitSighting(visits_[mover.slot], now);
    }
  }

  // The tags that have been sighted, and are still there, vouch for those that came with them.
  std::vector<Mover> present;
  for (const Mover& mover : movers) {
    const Visit& visit = *mover.visit;
    const bool was_there = visit.historyBefore(now - kEarlier).size() >= kSamplesOfLying;
    const bool vouches = visit.sighted && now - mover.shape.hump_end <= kNow;
    if (vouches || hasRisen(mover, was_there ? kRiseFromLying : kRiseInGroup, now)) {
      present.push_back(mover);
      present.back().leads = vouches;
    }
  }
  for (const Group& group : splitIntoGroups(present, 1h)) {
    if (group.leaders.size() < 2 || group.others.empty()) continue;
    const Membership membership = membershipOf(group, Direction::kNone);
    for (const Mover* mover : group.others) {
      if (membership.signsOf(*mover->visit).lone_reads == 0)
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
  const bool may_have_lain = visit.found_at_start && (!visit.appeared || mover.shape.glimpsed);
  if (may_have_lain) {
    // Its first read or two may have been in a fade.
    const Time until = std::clamp(now - kNow, visit.began() + Duration(kNow) / 2,
                                  std::max(visit.began() + kFirstReads, now - kEarlier));
    before = visit.trace().between(kLongAgo, until);
  } else if (before.empty() && !visit.appeared) {
    // Of a tag that may have lain there all along, only its first reads say how it was heard.
    before = visit.trace().between(kLongAgo, visit.began() + Duration(kNow) / 2);
  }
  const auto rise = [&](Side side) {
    float was = peakOf(before, side);
    // So few reads may all have missed one side by chance.
    if (was == kUnheard && may_have_lain && mover.shape.glimpsed) was = peakOf(before);
    return peakOf(recent, side) - std::max(was, levels_.edge());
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
