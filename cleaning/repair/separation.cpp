#include "cleaning/repair/separation.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

/// The tags of one pallet come into a zone's reach and leave it within this time of each other.
constexpr Duration kPalletSpread = 3s;

/// Until when the parent, or most of what is in it, was in `zone`. kNever if it still is.
Time parentWasThereUntil(PlaceId zone, const Item& parent) {
  Time until = kLongAgo;
  for (const Stay* stay : {&parent.stay, &parent.earlier, &parent.implied, &parent.inferred}) {
    if (stay->zone == zone) until = std::max(until, stay->left);
  }
  return until;
}

}  // namespace

Time lastReadIn(PlaceId zone, const Item& item, const RepairContext& context) {
  const ZoneTag* tag = context.zoneTag(item.epc);
  if (tag != nullptr && tag->home() == zone) return tag->last_at_home;
  Time last = kLongAgo;
  for (const Stay* stay : {&item.stay, &item.earlier}) {
    if (stay->zone == zone) last = std::max(last, stay->isOpen() ? stay->arrived : stay->left);
  }
  // It may be read there still, though it is reported elsewhere.
  return tag != nullptr && tag->last_zone == zone ? std::max(last, tag->last_read) : last;
}

void weighStay(Item& child, const RepairContext& context) {
  const Stay& stay = child.stay;
  if (stay.zone == PlaceId::kNowhere || child.stay_weighed) return;
  if (context.layout.antennasOf(stay.zone).empty()) return;
  const Item& parent = *child.parent;
  const Time read = stay.isOpen() ? lastReadIn(stay.zone, child, context) : stay.left;
  const Time parent_read = lastReadIn(stay.zone, parent, context);
  const Time accompanied = parentWasThereUntil(stay.zone, parent);

  const bool stayed_alone =
      read - std::max({accompanied, stay.arrived, child.together}) >= kPalletSpread;
  const bool vanished = !stay.isOpen() && read - stay.arrived >= kSteadyStay &&
                        parent_read - std::max(read, child.together) >= kSteadyStay &&
                        read >= child.together;
  if (stayed_alone || vanished) {
    child.apart = true;
  } else if (stay.isOpen() && parent.stay.isOpen() && parent.stay.zone == stay.zone &&
             std::min(read, parent_read) > std::max(stay.arrived, parent.stay.arrived) &&
             read - parent_read < kPalletSpread) {
    child.seenWithParent(std::min(read, parent_read));
  }
  child.stay_weighed = !stay.isOpen() && accompanied != kNever;
}

}  // namespace edge::cleaning
