#include <algorithm>

#include "tests/rules/reference/select_maker.h"

namespace edge::reference {
namespace {

constexpr Slot kUsualMostSteps = 5;

void listSteps(const Node& node, std::vector<const Node*>& steps) {
  if (node.parts.empty()) steps.push_back(&node);
  for (const Node& part : node.parts) listSteps(part, steps);
}

/// True when the two steps are in different branches of an OR, and so never both happen.
bool areRivals(const Node& node, const Node* one, const Node* other) {
  for (const Node& part : node.parts) {
    std::vector<const Node*> steps;
    listSteps(part, steps);
    if (std::ranges::count(steps, one) > 0 && std::ranges::count(steps, other) > 0) {
      return areRivals(part, one, other);
    }
  }
  return node.form == Node::Form::kOr;
}

}  // namespace

Node SelectMaker::step(bool may_be_optional) {
  Node node{.slot = addEvents(), .stream = stream()};
  if (dice_.chance(0.7)) return node;
  node.least = dice_.between(may_be_optional ? 0 : 1, 2);
  node.most = std::max(1, node.least + dice_.between(0, 1));
  // An unlimited repeat would give MATCH ANY thousands of rows.
  if (select_.pattern->match != Pattern::Match::kAny && dice_.chance(0.5)) {
    node.most = Node::kUnlimited;
  }
  return node;
}

/// Every form takes at least one event, and so does whatever stands before a NOT.
Node SelectMaker::form(int depth) {
  using enum Node::Form;
  Node node{dice_.oneOf({kSeq, kSeq, kSeq, kAnd, kOr})};
  const auto maybe_forbid = [&] {
    if (node.form == kOr || next_slot_ >= kUsualMostSteps || !dice_.chance(0.2)) return;
    node.parts.push_back({.form = kNot, .slot = next_slot_++, .stream = stream()});
  };
  maybe_forbid();
  const int count = node.form == kSeq ? dice_.oneOf({1, 2, 2, 2, 3}) : 2;
  const int needed = dice_.between(0, count - 1);
  for (int index = 0; index < count; ++index) {
    const bool has_room = next_slot_ < kUsualMostSteps;
    if (!has_room && index > needed && node.form == kSeq) break;
    const bool nests = depth > 0 && next_slot_ < kUsualMostSteps - 2 && dice_.chance(0.2);
    node.parts.push_back(nests ? form(depth - 1) : step(node.form != kOr && index != needed));
    if (node.parts.back().least > 0) maybe_forbid();
  }
  return node;
}

void SelectMaker::addStepTerms(const std::vector<const Node*>& steps) {
  for (const Node* each : steps) {
    const Slot slot = each->slot;
    if (dice_.chance(0.25)) select_.where.push_back(dice_.simpleTest(slot));
    const Node* other = dice_.oneOf(steps);
    // NOT is judged at the end, when a repeated step's fields may have moved on.
    const bool can_link =
        other->form != Node::Form::kNot && other->slot < slot &&
        !areRivals(select_.pattern->root, each, other) &&
        (each->form != Node::Form::kNot || (other->least == 1 && other->most == 1));
    if (can_link && dice_.chance(0.5)) select_.where.push_back(dice_.link(slot, other->slot));
    if (each->most == 1) continue;
    const Names own{{slot}};
    if (dice_.chance(0.2)) {
      select_.where.push_back(operation("($ >= $)", {field(slot, kN), dice_.total(kN, own, slot)}));
    }
    if (each->least > 0 && select_.pattern->root.form == Node::Form::kSeq && dice_.chance(0.2) &&
        std::ranges::count(select_.pattern->root.parts, slot, &Node::slot) > 0 && slot > 0) {
      select_.where.push_back(dice_.threshold(own, slot));
    }
  }
}

/// Equalities that the engine may treat as a BY, though not for every selection and form.
void SelectMaker::addSharedKey(const std::vector<const Node*>& steps) {
  const Node* first = steps[steps[0]->form == Node::Form::kNot ? 1 : 0];
  if (first->form == Node::Form::kNot || first->least != 1 || first->most != 1) return;
  for (const Node* each : steps) {
    if (each == first || areRivals(select_.pattern->root, each, first)) continue;
    select_.where.push_back(operation("($ = $)", {field(each->slot, kK), field(first->slot, kK)}));
  }
}

void SelectMaker::makePattern() {
  using enum Pattern::Match;
  Pattern& pattern = select_.pattern.emplace();
  pattern.match = dice_.oneOf({kNext, kNext, kNext, kStrict, kAny});
  pattern.consume = pattern.match != kAny && dice_.chance(0.3);
  pattern.within = dice_.seconds(3, pattern.match == kAny ? 4 : 8);
  if (dice_.chance(0.5)) pattern.by.push_back(dice_.oneOf({kK, kTag}));
  if (dice_.chance(0.05)) pattern.by.push_back(kN);
  pattern.root = form(2);
  rule_.unordered |= pattern.match == kAny;

  std::vector<const Node*> steps;
  listSteps(pattern.root, steps);
  addStepTerms(steps);
  if (pattern.by.empty() && dice_.chance(0.4)) addSharedKey(steps);
  if (next_slot_ < kSlots) addLookUps(dice_.oneOf({0, 0, 0, 0, 1}), false);
  addItems(0);
  for (const Node* each : steps) {
    if (each->most == 1) continue;
    const Slot slot = each->slot;
    const Column column = dice_.oneOf({kK, kN, kX, kTag, kItems});
    select_.items[column] = dice_.total(column, {{slot}}, slot);
    if (plain_) continue;
    select_.items.push_back(aggregate({"COLLECT", field(slot, kId), false, std::nullopt, slot}));
    select_.items.push_back(dice_.statistic(slot, readsDeclaredStream(each->stream), slot));
  }
}

}  // namespace edge::reference
