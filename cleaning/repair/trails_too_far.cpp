// The part of Trails that judges single reads.

#include <algorithm>

#include "cleaning/repair/trails.h"

namespace edge::cleaning {
namespace {

/// Cross reads from afar are rare. This many more than one a second are the tag itself.
constexpr float kInsistent = 6;

}  // namespace

bool Trails::isTooFar(const Read& read, const AntennaRole& role) {
  const ZoneTag* tag = context_.zoneTag(read.epc);
  const bool present = tag != nullptr && tag->state == ZoneTag::State::kPresent;
  if (present && tag->home() == role.zone) return false;
  Trail* trail = find(read.epc);
  if (trail == nullptr) return false;

  const PlaceId from = present ? tag->home() : trail->place;
  const Duration elapsed = read.time - (present ? tag->last_at_home : trail->at_place);
  for (const PlaceId to : {role.zone, role.portal}) {
    if (to == PlaceId::kNowhere) continue;
    if (std::chrono::abs(elapsed) >= plan_.travelTime(from, to)) return false;
  }
  const double drained =
      std::clamp<double>(toSeconds(read.time - trail->insisted), 0, trail->insistence);
  trail->insistence = std::min(2 * kInsistent, trail->insistence - static_cast<float>(drained) + 1);
  trail->insisted = std::max(trail->insisted, read.time);
  if (trail->insistence > kInsistent) return false;
  too_far_.add();
  return true;
}

}  // namespace edge::cleaning
