// The part of Passage that settles which of two adjacent doors a tag went through.

#include <algorithm>

#include "cleaning/portals/passage.h"
#include "cleaning/power.h"

namespace edge::cleaning {
namespace {

/// Doors are compared over at least this time on either side of a hump's centre. A door hears its
/// neighbour's loads best from an angle, and so a second or two before or after they cross.
constexpr Duration kAroundCentre = 2500ms;
/// One tag's margin is off by up to this many dB, from its orientation and from fading.
constexpr float kCloseContest = 6;

}  // namespace

Passage::Rival Passage::rivalFor(const Visit& visit, Time start, Time end) const {
  Rival best;
  if (all_.size() == 1) return best;
  const double own = powerOf(visit.trace().between(start, end));
  for (Passage* other : all_) {
    const Visit* there = other == this ? nullptr : other->visitOf(visit.epc);
    if (there == nullptr) continue;
    if (there->conceded_to == spec_.place && there->conceded_at >= start) continue;
    const double power = powerOf(there->trace().between(start, end));
    if (power == 0) continue;
    const Time passed = there->lastPass().crossing;
    const bool taken = passed >= start && passed < end;
    const float margin = taken || own == 0 ? -kUnrivalled : decibelsOf(own / power);
    // In a close contest, a photocell that saw nothing rules its door out.
    const bool ruled_out = margin > -kClearlyElsewhere && end != kNever && other->usesTrigger() &&
                           !other->trigger_.windowFor(start + (end - start) / 2);
    if (margin < best.margin && !ruled_out) best = {other, margin};
  }
  return best;
}

float Passage::marginOf(const Group& group) const {
  const auto margin_of = [&](const Mover& mover) { return rivalFor(mover, group).margin; };
  const float of_leaders = medianOf(group.leaders, margin_of);
  if (of_leaders > kCloseContest) return of_leaders;

  // Each door's leaders are the tags that it happens to hear well, so a close contest is decided
  // by all the tags that came by, which are the same for both.
  float sum = 0;
  float count = 0;
  for (const auto* movers : {&group.leaders, &group.others}) {
    for (const Mover* mover : *movers) {
      const bool came_by = mover->shape.peak >= levels_.near() - kCloseContest &&
                           std::chrono::abs(mover->shape.centre - group.centre) < kAroundCentre;
      if (!mover->leads && !came_by) continue;
      sum += std::clamp(margin_of(*mover), -kCloseContest, kCloseContest);
      ++count;
    }
  }
  return sum / count;
}

std::vector<const Visit*> Passage::visitsOf(const Epc& epc) const {
  std::vector<const Visit*> visits;
  visits.reserve(all_.size());
  for (const Passage* passage : all_) visits.push_back(passage->visitOf(epc));
  return visits;
}

Passage::Rival Passage::rivalFor(const Mover& mover) const {
  return rivalFor(*mover.visit,
                  std::min(mover.shape.hump_start, mover.shape.centre - kAroundCentre),
                  std::max(mover.shape.hump_end, mover.shape.centre + kAroundCentre));
}

Passage::Rival Passage::rivalFor(const Mover& mover, const Group& group) const {
  return rivalFor(*mover.visit, std::min(group.start, group.centre - kAroundCentre),
                  std::max(group.end, group.centre + kAroundCentre));
}

}  // namespace edge::cleaning
