#include "rules/expression/predicate.h"

#include <algorithm>

#include "rules/expression/function.h"

namespace edge::rules {

std::optional<FieldTest> FieldTest::of(const Expression& term) {
  if (term.op != Expression::Op::kCompare) return std::nullopt;
  const bool swapped = term.operands[0].isConstant();
  const Expression& field = term.operands[swapped ? 1 : 0];
  const Expression& other = term.operands[swapped ? 0 : 1];
  if (field.op != Expression::Op::kField || !other.isConstant() || other.constant.isNull()) {
    return std::nullopt;
  }
  const Kind kind = other.constant.kind();
  const bool by_bits = term.outcomes == kEqual && !other.constant.isShared() &&
                       kind != Kind::kReal && kind != Kind::kEpc;
  return FieldTest{field.slot, swapped ? mirrored(term.outcomes) : term.outcomes, field.position,
                   other.constant, by_bits};
}

std::optional<Choice> Choice::of(const Expression& term) {
  if (const auto test = FieldTest::of(term); test && test->outcomes == kEqual) {
    return Choice{test->field, {test->constant}};
  }
  const bool is_in_constants = term.op == Expression::Op::kCall && term.function->name == "IN" &&
                               term.operands[0].op == Expression::Op::kField &&
                               term.operands[1].constant.kind() == Kind::kList;
  if (!is_in_constants) return std::nullopt;
  const std::span<const Value> values = term.operands[1].constant.list();
  return Choice{term.operands[0].position, {values.begin(), values.end()}};
}

std::vector<Choice> Choice::allOf(const Expressions& terms) {
  std::vector<Choice> choices;
  for (const Expression& term : terms) {
    if (std::optional<Choice> choice = of(term)) choices.push_back(std::move(*choice));
  }
  return choices;
}

Predicate::Predicate(const Expressions& terms) {
  for (const Expression& term : terms) {
    if (auto test = FieldTest::of(term)) {
      tests_.push_back(std::move(*test));
    } else {
      others_.push_back(&term);
    }
  }
}

bool Predicate::othersHold(Frame& frame) const {
  return std::ranges::all_of(
      others_, [&](const Expression* term) { return isTrue(evaluate(*term, frame)); });
}

bool Predicate::othersHoldFor(const Event& event, Slot slot, Frame& frame) const {
  frame.rows[slot] = &event;
  const bool hold = othersHold(frame);
  frame.rows[slot] = &absentRow();
  return hold;
}

}  // namespace edge::rules
