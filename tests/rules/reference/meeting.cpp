#include "tests/rules/reference/meeting.h"

#include <algorithm>

namespace edge::reference {

Meeting::Meeting(std::vector<Relation> sides, const Terms& where, const Past& past)
    : relations_(std::move(sides)), sides_(relations_.size()), past_(past) {
  const Join join = relations_[1].join;
  sides_[0].gives_unmatched = join == Join::kLeft || join == Join::kFull || join == Join::kAnti;
  sides_[1].gives_unmatched = join == Join::kRight || join == Join::kFull;
  for (Slot slot = 0; slot < sides_.size(); ++slot) {
    Terms& gate = sides_[slot].gate;
    const bool may_be_null = slot < 2 && sides_[1 - slot].gives_unmatched;
    if (!may_be_null) gate = termsOn(where, slot);
    if (sides_[slot].gives_unmatched) continue;
    for (const Relation& relation : relations_) {
      for (const Term& term : termsOn(relation.on, slot)) gate.push_back(term);
    }
  }
}

std::vector<Tuple> Meeting::held(Slot slot) const {
  return heldBy(relations_[slot].window, sides_[slot].entered, slot, {&past_});
}

std::vector<Tuple> Meeting::combinationsWith(Slot slot, const Row& event) const {
  std::vector<Tuple> tuples{Tuple{}};
  for (Slot next = 0; next < sides_.size(); ++next) {
    const std::vector<Tuple> rows = next == slot ? std::vector{with({}, slot, &event)} : held(next);
    std::vector<Tuple> longer;
    for (const Tuple& tuple : tuples) {
      for (const Tuple& row : rows) {
        const Tuple combined = with(tuple, next, row[next]);
        if (allHold(relations_[next].on, {&past_, combined})) longer.push_back(combined);
      }
    }
    tuples = longer;
  }
  return tuples;
}

void Meeting::addUnmatched(Slot slot, std::vector<Tuple>& result) {
  Side& side = sides_[slot];
  if (!side.gives_unmatched) return;
  const std::vector<Tuple> staying = held(slot);
  for (const Tuple& tuple : side.entered) {
    if (side.settled.contains(tuple[slot]) || std::ranges::count(staying, tuple) > 0) continue;
    side.settled.insert(tuple[slot]);
    result.push_back(tuple);
  }
}

std::vector<Tuple> Meeting::onEvent(const Row& event) {
  std::vector<Tuple> result;
  for (Slot slot = 0; slot < sides_.size(); ++slot) {
    const Tuple alone = with({}, slot, &event);
    if (relations_[slot].name != event.stream) continue;
    if (!allHold(sides_[slot].gate, {&past_, alone})) continue;
    sides_[slot].entered.push_back(alone);
    for (const Tuple& tuple : combinationsWith(slot, event)) {
      for (Slot each = 0; each < sides_.size(); ++each) sides_[each].settled.insert(tuple[each]);
      if (relations_[1].join != Join::kAnti) result.push_back(tuple);
    }
    addUnmatched(slot, result);
  }
  return result;
}

std::vector<Tuple> Meeting::onSecond() {
  std::vector<Tuple> result;
  for (Slot slot = 0; slot < sides_.size(); ++slot) addUnmatched(slot, result);
  return result;
}

}  // namespace edge::reference
