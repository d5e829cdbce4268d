#include "cleaning/state/recovery.h"

namespace edge::cleaning {
namespace {

/// No movement is held back for this long, so an older pass had no move to report.
constexpr Duration kLongestHeldBack = 3min;

}  // namespace

void Recovery::onMovement(Movement movement) {
  if (under_way_) {
    arrears_.owe(std::move(movement));
  } else {
    context_.emitter.onMovement(std::move(movement));
  }
}

void Recovery::recall(const Movement& movement) {
  arrears_.strikeOut(movement, context_.names.isRetired(placeOf(movement)));
  assume(movement);
}

void Recovery::recall(const Load& load) {
  arrears_.strikeOut(load);
  if (context_.names.isRetired(load.portal)) return;
  context_.repair.recall(load);
}

void Recovery::assume(const Movement& movement) {
  if (context_.names.isRetired(placeOf(movement))) return;
  std::visit([this](const auto& step) { assume(step); }, movement);
}

void Recovery::assume(const Arrival& arrival) {
  const auto carried = carrying_.extract(arrival.epc);
  const bool by_portal =
      carried &&
      context_.layout.portal(carried.mapped().portal).zoneAfter(carried.mapped().direction) ==
          arrival.zone;
  if (context_.repair.recall(arrival, by_portal)) return;
  context_.zones.recallArrival(arrival.epc, arrival.zone, arrival.end, by_portal);
}

void Recovery::assume(const Departure& departure) {
  const auto carried = carrying_.find(departure.epc);
  if (carried != carrying_.end() && departure.end > carried->second.end) carrying_.erase(carried);
  if (context_.repair.recall(departure)) return;
  context_.zones.recallDeparture(departure.epc, departure.end);
}

void Recovery::assume(const Pass& pass) {
  context_.repair.recall(pass);
  context_.portals[pass.portal].recall(pass);
  const PortalSpec& portal = context_.layout.portal(pass.portal);
  // A pass with no load was inferred from a route, and moves nothing.
  if (pass.load_id.empty() || !portal.carries(pass.direction)) return;
  context_.zones.recallCarry(pass.epc, portal.zoneAfter(pass.direction));
  carrying_.insert_or_assign(pass.epc, pass);
}

void Recovery::agreeWith(const Arrival& stay) {
  const ZoneTag* tag = context_.zones.reportedStayOf(stay.epc);
  const PlaceId inferred = context_.repair.inferredZoneOf(stay.epc);
  if (inferred != PlaceId::kNowhere && inferred != stay.zone) {
    context_.repair.recall(Departure{stay.epc, inferred, PlaceId::kNowhere, stay.end, stay.end});
  }
  if (tag != nullptr && tag->home() != stay.zone) {
    context_.zones.recallDeparture(stay.epc, tag->last_at_home);
  }
  const bool is_held = inferred == stay.zone || context_.zones.reportedStayOf(stay.epc) != nullptr;
  if (stay.zone != PlaceId::kNowhere && !is_held) assume(stay);
}

void Recovery::settle(Time stopped) {
  under_way_ = false;
  while (auto settlement = arrears_.takeTag(context_.names)) {
    for (Movement& movement : settlement->due) {
      assume(movement);
      context_.emitter.onMovement(std::move(movement));
    }
    if (settlement->stay) agreeWith(*settlement->stay);
  }
  for (const auto& [epc, pass] : std::exchange(carrying_, {})) {
    if (stopped - pass.end > kLongestHeldBack) continue;
    const PortalSpec& portal = context_.layout.portal(pass.portal);
    context_.zones.carry(epc, portal.zoneBefore(pass.direction), portal.zoneAfter(pass.direction),
                         pass.end, pass.inferred);
  }
  for (Load& load : arrears_.takeLoads()) {
    if (context_.names.isRetired(load.portal)) {
      context_.emitter.emit(load);
    } else {
      context_.listener.onLoad(std::move(load));
    }
  }
  context_.names.forgetRetired();
}

void Recovery::save(ArchiveWriter& archive) const {
  arrears_.save(archive);
  archive(carrying_);
}

void Recovery::restore(ArchiveReader& archive, const SavedSite& site) {
  arrears_.restore(archive, site);
  archive(carrying_);
  for (auto& [epc, pass] : carrying_) pass.portal = site.surviving(pass.portal);
  std::erase_if(carrying_, [](const auto& it) { return it.second.portal == PlaceId::kNowhere; });
}

}  // namespace edge::cleaning
