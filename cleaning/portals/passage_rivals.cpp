// The part of Passage that settles which of two adjacent doors a tag went through.

#include <algorithm>
#include <cmath>

#include "cleaning/portals/passage.h"
#include "cleaning/portals/strays.h"
#include "cleaning/power.h"

namespace edge::cleaning {
namespace {

/// Doors are compared over this time on either side of the crossing.
constexpr Duration kAroundCrossing = 2500ms;
/// The margin of a tag that no other portal heard.
constexpr float kNoRival = 100;
/// One tag's margin is off by up to this many dB, from its orientation and from fading. Beyond it,
/// a tag is not following its group: another load went through the other door at the same time.
constexpr float kMarginScatter = 9;

}  // namespace

Passage::Rival Passage::rivalFor(const Visit& visit, Time start, Time end) const {
  Rival best{nullptr, kNoRival};
  const double own = powerOf(visit.trace().between(start, end));
  for (Passage* other : all_) {
    const Visit* there = other == this ? nullptr : other->visitOf(visit.epc);
    if (there == nullptr) continue;
    if (there->conceded_to == spec_.place && there->conceded_at >= start - kAroundCrossing)
      continue;
    if (end != kNever && other->usesTrigger() &&
        !other->trigger_.windowFor(start + (end - start) / 2)) {
      continue;
    }
    const double power = powerOf(there->trace().between(start, end));
    if (power == 0) continue;
    const Time passed = there->lastPass().crossing;
    const bool taken = passed >= start && passed < end;
    const float margin = taken || own == 0 ? -kNoRival : decibelsOf(own / power);
    if (margin < best.margin) best = {other, margin};
  }
  return best;
}

void Passage::concedeToRivals(Group group) {
  if (all_.size() == 1) return;
  std::vector<Rival> rivals;
  double sum = 0;
  double weight = 0;
  for (const Mover& mover : group) {
    const Time crossing = mover.shape().crossing;
    const Rival& rival =
        rivals.emplace_back(mover.passes() ? rivalFor(*mover.visit, crossing - kAroundCrossing,
                                                      crossing + kAroundCrossing)
                                           : Rival{nullptr, kNoRival});
    if (!mover.passes()) continue;
    sum += mover.weight() * std::clamp(rival.margin, -kMarginScatter, kMarginScatter);
    weight += mover.weight();
  }
  for (std::size_t at = 0; at < group.size(); ++at) {
    Mover& mover = group[at];
    const Rival& rival = rivals[at];
    if (rival.passage == nullptr) continue;
    const double margin = std::abs(rival.margin) > kMarginScatter ? rival.margin : sum / weight;
    mover.confidence *= chanceOf(margin, 0.5);
    if (margin >= 0) continue;
    mover.verdict = Verdict::kOtherPortal;
    visits_[mover.slot].conceded_to = rival.passage->spec_.place;
    visits_[mover.slot].conceded_at = mover.shape().crossing;
  }
}

}  // namespace edge::cleaning
