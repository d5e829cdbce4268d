#include "cleaning/repair/repair.h"

#include <utility>

namespace edge::cleaning {

RepairLimits readRepairLimits(const Setting& table) {
  table.allowOnly({"max_misses", "min_share", "max_contents", "max_trails"});
  RepairLimits limits;
  if (const auto given = table["max_misses"])
    limits.misses = static_cast<int>(given.integer(0, 100));
  if (const auto given = table["min_share"]) limits.share = given.number(0, 1);
  if (const auto given = table["max_contents"]) {
    limits.contents = static_cast<std::uint32_t>(given.integer(1, 100'000'000));
  }
  if (const auto given = table["max_trails"]) {
    limits.trails = static_cast<std::uint32_t>(given.integer(1, 100'000'000));
  }
  return limits;
}

Repair::Tallier::Tallier(Counters& counters, MovementSink& next)
    : inferred_{&counters["repair.inferred.arrivals"], &counters["repair.inferred.departures"],
                &counters["repair.inferred.passes"]},
      next_(next) {}

void Repair::Tallier::onMovement(Movement movement) {
  if (std::visit([](const auto& step) { return step.inferred; }, movement)) {
    inferred_.at(movement.index())->add();
  }
  next_.onMovement(std::move(movement));
}

Repair::Repair(const Setting& site, const RepairContext& context, Sequencer& sequencer,
               MovementSink& next)
    : context_(context),
      sequencer_(sequencer),
      tallier_(context.counters, next),
      trails_(site, context_, tallier_),
      contents_(
          context.limits.contents, context.counters, [this](Item& item) { zones_.adopt(item); },
          [this](Item& child) { onUnpacking(child); }),
      loads_(context_, contents_),
      zones_(context_, contents_, loads_, trails_) {}

void Repair::setParent(const Epc& child, const Epc& parent) {
  if (!isOn()) return;
  changes_.push_back({child, parent});
  changes_due_ = std::min(changes_due_, context_.clock.now() + 1us);
}

void Repair::onDeadline() {
  const Time due = nextDeadline();
  if (changes_due_ == due) {
    applyChanges();
  } else if (zones_.nextDeadline() == due) {
    zones_.onDeadline();
  } else {
    trails_.onDeadline();
  }
}

void Repair::applyChanges() {
  changes_due_ = kNever;
  for (const Change& change : std::exchange(changes_, {})) apply(change);
}

void Repair::apply(const Change& change) {
  if (Item* child = contents_.setParent(change.child, change.parent)) {
    child->seenWithParent(context_.clock.now());
    child->was_read = false;
    // It would wait for a load that no longer looks at it as the outermost.
    if (child->awaits_load != kNever) stopAwaitingLoad(*child);
    zones_.onPacked(*child);
  }
  for (const Epc& epc : std::exchange(freed_, {})) sequencer_.release(epc);
}

void Repair::onUnpacking(Item& child) {
  zones_.onUnpacking(child);
  Item& outer = outermost(child);
  stopAwaitingLoad(outer.awaits_load == kNever ? child : outer);
}

void Repair::stopAwaitingLoad(Item& item) {
  item.awaits_load = kNever;
  for (const Item* member : familyOf(item)) freed_.push_back(member->epc);
}

void Repair::onDecided(const Epc& epc) {
  sequencer_.release(epc);
  Item* item = contents_.find(epc);
  if (item == nullptr || item->children.empty()) return;
  for (const Item* member : familyOf(*item)) sequencer_.release(member->epc);
}

Time Repair::undecidedSince(const Epc& epc) {
  const Item* item = contents_.find(epc);
  return item == nullptr ? kNever : loads_.undecidedSince(*item);
}

}  // namespace edge::cleaning
