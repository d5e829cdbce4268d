#include "rules/patterns/judge.h"

#include <algorithm>

namespace edge::rules {

Judge::Judge(const plan::Select& select, Frame& frame, RuleStatus& rule)
    : select_(select),
      pattern_(*select.pattern),
      frame_(frame),
      rule_(rule),
      closing_(pattern_.closing) {
  // Looking back is done when an attempt is complete, which can be a whole WITHIN after it began.
  const bool is_instant =
      std::ranges::all_of(std::span(pattern_.states).subspan(1),
                          [](auto& state) { return state.open == 0 && state.guards == 0; });
  for (const plan::Step& step : pattern_.steps) {
    Memory& memory = memories_.emplace_back();
    if (!step.looks_back && !step.deferred) continue;
    remembered_ |= only(step.slot);
    const Duration range = pattern_.within * (step.looks_back && !is_instant ? 2 : 1);
    memory.window =
        std::make_unique<StreamWindow>(select.sources[step.slot], WindowShape{range}, rule);
    memory.by_key = memory.window->store().indexOn(step.key);
  }
}

void Judge::show(const Trail& last) {
  shown_ = &last;
  for (const plan::Step& step : pattern_.steps) frame_.rows[step.slot] = &absentRow();
  for (const Trail* link = &last; link != nullptr; link = link->before_run) {
    const Event*& row = frame_.rows[link->slot];
    if (row == &absentRow()) row = &link->held->event;
  }
}

bool Judge::conditionsHold(const plan::Step& step, const Trail& candidate, Slots started) {
  show(candidate);
  return std::ranges::all_of(step.conditions, [&](const plan::StepCondition& condition) {
    return !within(condition.awaits, started) || (condition.skips_first && candidate.count == 1) ||
           isTrue(evaluate(condition.term, frame_));
  });
}

bool Judge::meetsConditions(const plan::Step& negation, const Event& event) {
  frame_.rows[negation.slot] = &event;
  const bool meets =
      std::ranges::all_of(negation.conditions, [&](const plan::StepCondition& condition) {
        return isTrue(evaluate(condition.term, frame_));
      });
  frame_.rows[negation.slot] = &absentRow();
  return meets;
}

bool Judge::forbids(Slot slot, const Event& event, const Trail& last) {
  const plan::Step& negation = stepIn(slot);
  if (negation.conditions.empty()) return true;
  show(last);
  return meetsConditions(negation, event);
}

void Judge::remember(Slot slot, const Event& event, std::uint64_t serial) {
  memories_[slot - plan::kFirstSlot].window->add(event, serial, false);
}

bool Judge::accepts(const Trail& last, const Key& key) {
  show(last);
  Origin& origin = frame_.origin = Origin::of(last.held->event);
  for (const Trail* link = &last; link != nullptr; link = link->previous) {
    if (link->held->consumed) return false;
    origin.start = std::min(origin.start, link->held->event.start);
    origin.uncertain = origin.uncertain || link->held->event.uncertain;
  }
  for (const plan::Step& step : pattern_.steps) {
    if (step.negated && !negationHolds(step, last, key)) return false;
  }
  frame_.key = key.values.first(pattern_.written_key);
  return closing_.holds(frame_);
}

bool Judge::negationHolds(const plan::Step& negation, const Trail& last, const Key& key) {
  // The link from which it has been in force.
  const Trail* first = nullptr;
  for (const Trail* link = &last; link != nullptr; link = link->previous) {
    const bool applies = negation.looks_back ? within(only(link->slot), negation.form)
                                             : within(only(negation.slot), link->state->guards);
    if (applies) first = link;
  }
  if (first == nullptr) return true;
  const Time from = first->held->event.time - (negation.looks_back ? pattern_.within : 0us);
  if (rule_.impairedSince(select_.sources[negation.slot].stream, from))
    frame_.origin.uncertain = true;
  return !within(only(negation.slot), remembered_) || !wasForbidden(negation, last, *first, key);
}

bool Judge::wasForbidden(const plan::Step& negation, const Trail& last, const Trail& first,
                         const Key& key) {
  const Memory& memory = memories_[negation.slot - plan::kFirstSlot];
  const RowStore::Bucket* bucket = memory.window->store().find(memory.by_key, key);
  const Trail* before = &last;
  for (const RowStore::Posting* posting = bucket != nullptr ? bucket->postings.back() : nullptr;
       posting != nullptr; posting = bucket->postings.before(*posting)) {
    const Row& row = *posting->row;
    const bool is_earlier = row.serial < first.held->serial;
    if (is_earlier &&
        (!negation.looks_back || row.event.time <= first.held->event.time - pattern_.within)) {
      break;
    }
    while (before != nullptr && before->held->serial > row.serial) before = before->previous;
    if (before != nullptr && before->held->serial == row.serial) continue;
    // Unless it is deferred, a later event was judged as it came.
    const bool is_guarded =
        !is_earlier && negation.deferred && within(only(negation.slot), before->state->guards);
    if ((is_earlier || is_guarded) && meetsConditions(negation, row.event)) return true;
  }
  return false;
}

void Judge::save(StateWriter& out) const {
  for (const Memory& memory : memories_) {
    if (memory.window) memory.window->save(out);
  }
}

void Judge::restore(StateReader& in) {
  for (const Memory& memory : memories_) {
    if (memory.window) memory.window->restore(in);
  }
}

}  // namespace edge::rules
