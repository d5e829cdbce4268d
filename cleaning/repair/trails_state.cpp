// The part of Trails that carries it over a restart.

#include "cleaning/repair/trails.h"
#include "cleaning/state/arrears.h"

namespace edge::cleaning {

void Trails::save(ArchiveWriter& archive) const {
  archive(trails_.size());
  for (const Trail& trail : trails_) {
    archive(trail);
    saveMovements(archive, trail.held);
  }
}

void Trails::restore(ArchiveReader& archive, const SavedSite& site, Arrears& arrears) {
  const std::size_t count = archive.count();
  const std::size_t room = isIdle() ? 0 : context_.limits.trails;
  for (std::size_t left = count; left > 0; --left) {
    auto trail = archive.next<Trail>();
    if (std::exchange(trail.stands_in, false)) {
      arrears.noteStay({trail.epc, site.translate(trail.zone), PlaceId::kNowhere, trail.arrived,
                        trail.moved, true, true});
    }
    for (PlaceId* place : {&trail.place, &trail.checkpoint.place, &trail.portal, &trail.zone}) {
      *place = site.surviving(*place);
    }
    for (PlaceId& zone : trail.glimpsed_in) zone = site.surviving(zone);
    if (left <= room) by_epc_.emplace(trail.epc, trails_.insert(trails_.end(), trail));

    std::vector<Movement> held = site.readMovements(archive);
    const auto is_retired = [&](const Movement& it) { return site.isAtRetiredPlace(it); };
    if (left <= room && std::ranges::none_of(held, is_retired)) {
      trails_.back().held = std::move(held);
      release(trails_.back());
    } else {
      for (Movement& movement : held) arrears.owe(std::move(movement));
    }
  }
}

void Trails::recall(const Arrival& arrival) {
  Trail* trail = findOrAdd(arrival.epc, arrival.zone, arrival.end);
  if (trail == nullptr) return;
  // One that was read counts as a step once it has lasted.
  if (arrival.inferred) note(*trail, {arrival.zone}, arrival.end);
  trail->enter(arrival);
}

void Trails::recall(Departure departure) {
  if (Trail* trail = findOrAdd(departure.epc, departure.zone, departure.end))
    onDeparture(*trail, departure);
}

void Trails::recall(const Pass& pass) {
  Trail* trail = findOrAdd(pass.epc, pass.portal, pass.end);
  if (trail != nullptr && pass.end >= trail->moved) {
    note(*trail, {pass.portal, pass.direction}, pass.end);
  }
}

}  // namespace edge::cleaning
