#include "cleaning/repair/zone_repair.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "cleaning/repair/separation.h"

namespace edge::cleaning {
namespace {

constexpr Duration kReviewDelay = 5s;
/// A parent that is read for less than this is only being carried past.
constexpr Duration kSetDown = 2s;

/// The best that is known of where the item is. It is closed when nothing is.
const Stay& whereaboutsOf(const Item& item) {
  if (item.stay.isOpen()) return item.stay;
  return item.implied.isOpen() ? item.implied : item.inferred;
}

/// When the item left `zone`, or kLongAgo.
Time leftAt(PlaceId zone, const Item& item) {
  for (const Stay* stay : {&item.stay, &item.earlier, &item.implied, &item.inferred}) {
    if (stay->zone == zone && !stay->isOpen()) return stay->left;
  }
  return kLongAgo;
}

}  // namespace

void ZoneRepair::onMovement(Movement movement) {
  if (Item* item = contents_.find(tagOf(movement))) {
    if (item->inferred.isOpen()) {
      const Time left = leftAt(item->inferred.zone, *item->parent);
      depart(*item,
             left > item->moved ? std::min(left, happenedAt(movement)) : happenedAt(movement));
    }
    // The move between rooms that an inferred pass brings about is no surer than the pass.
    std::visit([&](auto& step) { step.uncertain |= step.inferred && item->crossing.uncertain; },
               movement);
    note(*item, movement);
    scheduleReview(*item);
  }
  next_.onMovement(std::move(movement));
}

void ZoneRepair::note(Item& item, const Movement& movement) {
  item.moved = std::max(item.moved, happenedAt(movement));
  if (const auto* arrival = std::get_if<Arrival>(&movement)) {
    // An item that was made while its arrival was held back knows the stay already.
    if (item.stay.zone != arrival->zone || !item.stay.isOpen()) item.earlier = item.stay;
    item.stay = {arrival->zone, arrival->end, kNever};
    item.stay_weighed = false;
    item.was_read |= !arrival->inferred;
  } else if (const auto* departure = std::get_if<Departure>(&movement)) {
    item.stay = {departure->zone, departure->start, departure->end};
    item.stay_weighed = departure->uncertain || departure->inferred;
  }
}

bool ZoneRepair::recall(const Arrival& arrival, bool by_portal) {
  Item* item = contents_.find(arrival.epc);
  if (item == nullptr) return false;
  if (!arrival.inferred || by_portal || item->parent == nullptr) {
    note(*item, arrival);
    scheduleReview(*item);
    return false;
  }
  if (item->inferred.arrived != arrival.end) ++item->zone_misses;
  item->inferred = {arrival.zone, arrival.end, kNever};
  item->moved = std::max(item->moved, arrival.end);
  return true;
}

bool ZoneRepair::recall(const Departure& departure) {
  Item* item = contents_.find(departure.epc);
  if (item == nullptr) return false;
  if (item->inferred.isOpen() && item->inferred.zone == departure.zone) {
    item->inferred.left = item->moved = std::max(item->moved, departure.end);
    return true;
  }
  note(*item, departure);
  // The reads that it would be weighed by are lost.
  item->stay_weighed = true;
  scheduleReview(*item);
  return false;
}

void ZoneRepair::skipReviewsBefore(Time time) {
  for (; nextDeadline() < time; reviews_.pop_front()) {
    if (Item* item = contents_.find(reviews_.front().epc)) item->review_due = false;
  }
}

void ZoneRepair::adopt(Item& item) const {
  const ZoneTag* tag = context_.zoneTag(item.epc);
  if (tag == nullptr) return;
  const bool gone = tag->state == ZoneTag::State::kGone;
  item.stay = {tag->home(), tag->arrived, gone ? tag->last_at_home : kNever};
  item.moved = gone ? tag->last_at_home : tag->arrived;
}

void ZoneRepair::onUnpacking(Item& child) {
  if (child.inferred.isOpen()) depart(child, context_.clock.now());
  if (!child.children.empty()) {
    child.review_due = true;
    reviews_.push_back({context_.clock.now() + kReviewDelay, child.epc});
  }
}

void ZoneRepair::scheduleReview(Item& item) {
  Item& outer = outermost(item);
  if (context_.layout.zones().empty() || std::exchange(outer.review_due, true)) return;
  reviews_.push_back({context_.clock.now() + kReviewDelay, outer.epc});
}

void ZoneRepair::onDeadline() {
  Item* item = contents_.find(reviews_.front().epc);
  reviews_.pop_front();
  if (item == nullptr) return;
  item->review_due = false;
  // One that has since been packed is reviewed with its new family.
  if (item->parent != nullptr) return;
  const std::vector<Item*> family = familyOf(*item);
  for (Item* member : family | std::views::reverse) imply(*member);
  for (Item* member : family | std::views::drop(1)) follow(*member);
}

void ZoneRepair::imply(Item& container) const {
  std::size_t riders = 0;
  std::map<PlaceId, std::vector<Time>> arrivals;
  Time last_left = container.implied.arrived;
  for (const Item* child : container.children) {
    last_left = std::max(last_left, leftAt(container.implied.zone, *child));
    if (!child->rides(context_.limits.misses)) continue;
    ++riders;
    const Stay& stay = child->stay.isOpen() ? child->stay : child->implied;
    if (stay.isOpen()) arrivals[stay.zone].push_back(stay.arrived);
  }
  for (const auto& [zone, times] : arrivals) {
    // Where the container itself is read, it needs nobody to speak for it.
    const bool elsewhere = container.stay.isOpen() && container.stay.zone != zone;
    const bool has_left = !container.stay.isOpen() && container.stay.zone == zone &&
                          container.stay.left - container.stay.arrived >= kSteadyStay;
    if (elsewhere || has_left || !isQuorum(times.size(), riders)) continue;
    container.implied = {zone, std::ranges::min(times), kNever};
    return;
  }
  if (!container.implied.isOpen()) return;
  const bool seen_to_leave =
      container.stay.zone == container.implied.zone || container.stay.isOpen();
  container.implied.left = seen_to_leave ? container.implied.arrived : last_left;
}

void ZoneRepair::follow(Item& child) {
  weighStay(child, context_);
  const Stay& parents = whereaboutsOf(*child.parent);
  const bool rides = parents.isOpen() && child.rides(context_.limits.misses);
  const bool leaves = child.inferred.isOpen() && (!rides || child.inferred.zone != parents.zone);
  const bool arrives =
      rides && (leaves || !child.inferred.isOpen()) && mayInferArrival(child, parents);
  if (!leaves && !arrives) return;
  // A pass that is yet to be decided comes first.
  if (std::min(loads_.undecidedSince(child), context_.portals.undecidedSince(child.epc)) !=
      kNever) {
    scheduleReview(child);
    return;
  }

  if (leaves) {
    const Time left = leftAt(child.inferred.zone, *child.parent);
    depart(child, left == kLongAgo ? context_.clock.now() : left);
  }
  if (!arrives) return;
  child.moved = std::max({child.moved, parents.arrived, child.together});
  child.inferred = {parents.zone, child.moved, kNever};
  ++child.zone_misses;
  const bool uncertain = context_.listening.hasEnded() ||
                         !context_.wasListening(parents.zone, parents.arrived, parents.arrived);
  next_.onMovement(
      Arrival{child.epc, parents.zone, PlaceId::kNowhere, child.moved, true, uncertain});
}

bool ZoneRepair::mayInferArrival(const Item& child, const Stay& parents) const {
  const ZoneTag* tag = context_.zoneTag(child.epc);
  if (child.stay.isOpen() || (tag != nullptr && tag->state != ZoneTag::State::kGone)) return false;
  if (child.implied.isOpen() && child.implied.zone != parents.zone) return false;
  if (child.zone_misses >= context_.limits.misses) return false;
  if (!context_.filters.allows(child.epc, parents.zone)) return false;
  // One that this zone has read and lost has more likely been taken than hidden.
  if (child.stay.zone == parents.zone && child.stay.left >= parents.arrived &&
      (!child.parent->stay.isOpen() || child.stay.left - child.stay.arrived >= kSteadyStay)) {
    return false;
  }
  return !child.parent->stay.isOpen() || lastReadIn(parents.zone, *child.parent, context_) >=
                                             std::max(parents.arrived, child.moved) + kSetDown;
}

void ZoneRepair::depart(Item& item, Time time) {
  item.inferred.left = item.moved = std::max(item.moved, time);
  const bool uncertain = context_.listening.hasEnded() ||
                         !context_.wasListening(item.inferred.zone, item.moved, item.moved);
  next_.onMovement(Departure{item.epc, item.inferred.zone, PlaceId::kNowhere, item.inferred.arrived,
                             item.inferred.left, uncertain, true});
}

}  // namespace edge::cleaning
