#include "cleaning/repair/trails.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

/// A zone beside a portal may read a tag for this long after it has gone through.
constexpr Duration kPortalOverlap = 10s;
/// Cross reads from afar are rare. This many more than one a second are the tag itself.
constexpr float kInsistent = 6;

Checkpoint reachedBy(const Movement& movement) {
  if (const auto* pass = std::get_if<Pass>(&movement)) return {pass->portal, pass->direction};
  if (const auto* arrival = std::get_if<Arrival>(&movement)) return {arrival->zone};
  return {std::get<Departure>(movement).zone};
}

/// The zone that a tag leaves by going this way through a portal, if the portal names one.
PlaceId zoneBefore(Checkpoint reached, const Layout& layout) {
  if (reached.direction == Direction::kNone) return PlaceId::kNowhere;
  const PortalSpec& portal = layout.portal(reached.place);
  return reached.direction == Direction::kOut ? portal.inside_zone : portal.outside_zone;
}

}  // namespace

Trails::Trails(const Setting& site, const RepairContext& context, MovementSink& next)
    : context_(context),
      routes_(site["routes"], context.layout),
      plan_(site["links"], context.layout),
      next_(next),
      forgotten_(context.counters["repair.dropped.too_many_trails"]),
      too_far_(context.counters["cleaning.dropped.too_far"]),
      unexplained_(context.counters["repair.unexplained_jumps"]) {}

Trails::Trail* Trails::find(const Epc& epc) {
  const auto found = by_epc_.find(epc);
  return found == by_epc_.end() ? nullptr : &*found->second;
}

Trails::Trail* Trails::findOrAdd(const Epc& epc, PlaceId place) {
  if (const auto found = by_epc_.find(epc); found != by_epc_.end()) {
    trails_.splice(trails_.end(), trails_, found->second);
    return &trails_.back();
  }
  if (!plan_.has(place) && !routes_.isCheckpoint(place)) return nullptr;
  if (trails_.size() == context_.limits.trails) {
    by_epc_.erase(trails_.front().epc);
    trails_.pop_front();
    forgotten_.add();
  }
  by_epc_.emplace(epc, trails_.insert(trails_.end(), {epc}));
  return &trails_.back();
}

void Trails::onMovement(Movement movement) {
  const Checkpoint reached = reachedBy(movement);
  const Time time = happenedAt(movement);
  const bool idle = routes_.isEmpty() && plan_.isEmpty();
  if (Trail* trail = idle ? nullptr : findOrAdd(tagOf(movement), reached.place)) {
    if (auto* departure = std::get_if<Departure>(&movement)) {
      onDeparture(*trail, *departure);
    } else if (time >= trail->moved) {
      fillIn(*trail, skipped(*trail, reached, time), reached, time);
      note(*trail, reached, time);
    }
    if (std::holds_alternative<Arrival>(movement)) {
      trail->zone = reached.place;
      trail->arrived = time;
    }
  }
  next_.onMovement(std::move(movement));
}

void Trails::onDeparture(Trail& trail, Departure& departure) const {
  if (std::exchange(trail.stands_in, false)) {
    departure.zone = trail.zone;
    departure.start = trail.arrived;
    departure.end = std::max(departure.end, trail.moved);
    departure.inferred = true;
  }
  trail.zone = PlaceId::kNowhere;
  // A room without antennas knows only that the tag has turned up elsewhere, not when it left.
  const bool was_read = !context_.layout.antennasOf(departure.zone).empty();
  if (was_read && departure.end > trail.at_portal + kPortalOverlap) {
    note(trail, {departure.zone}, departure.end);
  } else if (trail.checkpoint.place == departure.zone) {
    trail.at_checkpoint = departure.end;
  }
  trail.moved = std::max(trail.moved, departure.end);
}

std::vector<Checkpoint> Trails::skipped(const Trail& trail, Checkpoint reached, Time time) {
  const bool on_plan = plan_.has(trail.place) && plan_.has(reached.place);
  std::optional<std::vector<Checkpoint>> gap;
  if (on_plan && time - trail.at_place < plan_.travelTime(trail.place, reached.place)) {
    unexplained_.add();
    return {};
  }
  if (routes_.isCheckpoint(reached.place)) {
    const Time left = trail.zone == trail.checkpoint.place ? time : trail.at_checkpoint;
    gap = routes_.between(trail.epc, trail.checkpoint, reached, time - left);
  }
  if (!gap && on_plan) {
    gap = plan_.between(trail.place, reached.place);
    if (!gap) unexplained_.add();
  }
  if (!gap) return {};
  std::erase_if(*gap, [&](Checkpoint one) {
    const bool just_passed =
        one.place == trail.portal && trail.moved < trail.at_portal + kPortalOverlap;
    return just_passed || !context_.filters.allows(trail.epc, one.place);
  });
  return *gap;
}

void Trails::fillIn(Trail& trail, std::vector<Checkpoint> gap, Checkpoint reached, Time time) {
  if (gap.empty()) return;
  const Layout& layout = context_.layout;
  // A tag is in one zone at a time. A door that is about to end its stay shows that it had in truth
  // moved on to the room before that door. Otherwise the open stay rules out any other.
  const bool in_zone = trail.zone != PlaceId::kNowhere;
  const bool stands_in =
      in_zone && gap.back().place != trail.zone && gap.back().place == zoneBefore(reached, layout);
  if (in_zone && !stands_in)
    std::erase_if(gap, [&](Checkpoint one) { return layout.isZone(one.place); });

  const Time from = trail.moved;
  const Duration step = (time - from) / (std::ssize(gap) + 1);
  if (stands_in) {
    next_.onMovement(Departure{trail.epc, trail.zone, PlaceId::kNowhere, trail.arrived, from + step,
                               false, true});
  }
  Time at = from;
  for (const Checkpoint& one : gap) {
    at += step;
    const bool uncertain = !context_.wasListening(one.place, from, time);
    note(trail, one, at);
    if (!layout.isZone(one.place)) {
      next_.onMovement(Pass{trail.epc, one.place, one.direction, "", kConfidenceOfInference, from,
                            at, uncertain, true});
      continue;
    }
    next_.onMovement(Arrival{trail.epc, one.place, PlaceId::kNowhere, at, true, uncertain});
    if (stands_in && &one == &gap.back()) {
      trail.zone = one.place;
      trail.arrived = at;
      trail.stands_in = true;
    } else {
      next_.onMovement(Departure{trail.epc, one.place, PlaceId::kNowhere, at, at, uncertain, true});
    }
  }
}

void Trails::note(Trail& trail, Checkpoint reached, Time time) const {
  trail.moved = std::max(trail.moved, time);
  if (plan_.has(reached.place)) {
    trail.place = reached.place;
    trail.at_place = time;
  }
  if (routes_.isCheckpoint(reached.place)) {
    trail.checkpoint = reached;
    trail.at_checkpoint = time;
  }
  if (!context_.layout.isZone(reached.place)) {
    trail.portal = reached.place;
    trail.at_portal = time;
  }
}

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
