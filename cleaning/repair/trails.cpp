#include "cleaning/repair/trails.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

/// A zone beside a portal may read a tag for this long after it has gone through.
constexpr Duration kPortalOverlap = 10s;
/// A zone that reads a tag for less than this may have done so from afar.
constexpr Duration kRealStay = 3s;
constexpr Duration kHold = 5s;
/// An arrival is held on while a portal is undecided about the tag, up to this long.
constexpr Duration kLongestArrivalHold = 30s;

Checkpoint reachedBy(const Movement& movement) {
  if (const auto* pass = std::get_if<Pass>(&movement)) return {pass->portal, pass->direction};
  return {placeOf(movement)};
}

/// The zone that a tag leaves by going this way through a portal, if the portal names one.
PlaceId zoneBefore(Checkpoint reached, const Layout& layout) {
  if (reached.direction == Direction::kNone) return PlaceId::kNowhere;
  return layout.portal(reached.place).zoneBefore(reached.direction);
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

Trails::Trail* Trails::findOrAdd(const Epc& epc, PlaceId place, Time time) {
  if (const auto found = by_epc_.find(epc); found != by_epc_.end()) {
    trails_.splice(trails_.end(), trails_, found->second);
    return &trails_.back();
  }
  if (!plan_.has(place) && !routes_.isCheckpoint(place)) return nullptr;
  if (trails_.size() == context_.limits.trails) {
    release(trails_.front());
    by_epc_.erase(trails_.front().epc);
    trails_.pop_front();
    forgotten_.add();
  }
  by_epc_.emplace(epc, trails_.insert(trails_.end(), {epc}));
  // It may already be in a zone that is on no route, which rules out a stay inferred elsewhere.
  const ZoneTag* tag = context_.zones.reportedStayOf(epc);
  if (tag != nullptr && tag->arrived < time) {
    trails_.back().zone = tag->home();
    trails_.back().arrived = tag->arrived;
  }
  return &trails_.back();
}

void Trails::onMovement(Movement movement) {
  const Checkpoint reached = reachedBy(movement);
  Trail* trail =
      isIdle() ? nullptr : findOrAdd(tagOf(movement), reached.place, happenedAt(movement));
  if (trail == nullptr) {
    next_.onMovement(std::move(movement));
    return;
  }
  if (trail->held.empty()) {
    const bool skips = std::holds_alternative<Arrival>(movement) &&
                       skipped(*trail, reached, happenedAt(movement)) != std::vector<Checkpoint>{};
    if (!skips) {
      follow(*trail, std::move(movement), {});
      return;
    }
    trail->held_since = context_.clock.now();
    holds_.push_back({trail->held_since + kHold, trail->epc, trail->held_since});
  }
  // A pass does not wait, as its load is about to follow.
  const bool is_pass = std::holds_alternative<Pass>(movement);
  trail->held.push_back(std::move(movement));
  if (is_pass) release(*trail);
}

void Trails::onDeadline() {
  const Hold hold = std::move(holds_.front());
  holds_.pop_front();
  Trail* trail = find(hold.epc);
  if (trail == nullptr || trail->held_since != hold.since) return;
  if (context_.portals.undecidedSince(hold.epc) != kNever &&
      hold.due - hold.since < kLongestArrivalHold) {
    holds_.push_back({hold.due + kHold, hold.epc, hold.since});
  } else {
    release(*trail);
  }
}

void Trails::flush() {
  for (const Hold& hold : std::exchange(holds_, {})) {
    if (Trail* trail = find(hold.epc)) release(*trail);
  }
}

void Trails::release(Trail& trail) {
  trail.held_since = kNever;
  std::vector<Movement> held = std::exchange(trail.held, {});
  for (std::size_t at = 0; at < held.size(); ++at) {
    follow(trail, std::move(held[at]), std::span(held).subspan(at + 1));
  }
}

void Trails::follow(Trail& trail, Movement movement, std::span<const Movement> later) {
  const Checkpoint reached = reachedBy(movement);
  const Time time = happenedAt(movement);
  const auto* arrival = std::get_if<Arrival>(&movement);
  if (auto* departure = std::get_if<Departure>(&movement)) {
    onDeparture(trail, *departure);
  } else if (time >= trail.moved && (arrival == nullptr || lasts(*arrival, later))) {
    const bool has_stayed = trail.zone != PlaceId::kNowhere && time - trail.arrived >= kRealStay;
    if (has_stayed && trail.arrived >= trail.moved) note(trail, {trail.zone}, trail.arrived);
    if (auto gap = skipped(trail, reached, time)) {
      std::erase_if(*gap, [&](Checkpoint one) {
        return std::ranges::count(later, one.place, [](auto& it) { return reachedBy(it).place; });
      });
      fillIn(trail, std::move(*gap), reached, time);
    } else {
      unexplained_.add();
    }
    note(trail, reached, time);
  }
  if (arrival != nullptr) trail.enter(*arrival);
  next_.onMovement(std::move(movement));
}

bool Trails::lasts(const Arrival& arrival, std::span<const Movement> later) const {
  if (arrival.inferred) return true;
  for (const Movement& movement : later) {
    if (const auto* departure = std::get_if<Departure>(&movement)) {
      return departure->end - arrival.end >= kRealStay;
    }
  }
  const ZoneTag* tag = context_.zoneTag(arrival.epc);
  return tag != nullptr && tag->home() == arrival.zone &&
         (tag->state == ZoneTag::State::kPlaced || tag->last_at_home - arrival.end >= kRealStay);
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
  const bool is_last_step =
      departure.start >= trail.at_portal || departure.end > trail.at_portal + kPortalOverlap;
  if (was_read && is_last_step && departure.end - departure.start >= kRealStay) {
    note(trail, {departure.zone}, departure.end);
  } else if (trail.checkpoint.place == departure.zone) {
    trail.at_checkpoint = departure.end;
  } else if (was_read) {
    std::shift_right(trail.glimpsed_in.begin(), trail.glimpsed_in.end(), 1);
    trail.glimpsed_in.front() = departure.zone;
  }
  trail.moved = std::max(trail.moved, departure.end);
}

std::optional<std::vector<Checkpoint>> Trails::skipped(const Trail& trail, Checkpoint reached,
                                                       Time time) const {
  const bool on_plan = plan_.has(trail.place) && plan_.has(reached.place);
  if (on_plan && time - trail.at_place < plan_.travelTime(trail.place, reached.place)) {
    return std::nullopt;
  }
  std::optional<std::vector<Checkpoint>> gap;
  if (routes_.isCheckpoint(reached.place)) {
    const Time left = trail.zone == trail.checkpoint.place ? time : trail.at_checkpoint;
    gap = routes_.between(trail.epc, trail.checkpoint, reached, time - left);
  }
  if (!gap) gap = on_plan ? plan_.between(trail.place, reached.place) : std::vector<Checkpoint>{};
  if (!gap) return gap;
  std::erase_if(*gap, [&](Checkpoint one) {
    const bool just_passed =
        one.place == trail.portal && trail.moved < trail.at_portal + kPortalOverlap;
    return just_passed || std::ranges::count(trail.glimpsed_in, one.place) != 0 ||
           !context_.filters.allows(trail.epc, one.place);
  });
  return gap;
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
  trail.glimpsed_in = kNoGlimpses;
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

}  // namespace edge::cleaning
