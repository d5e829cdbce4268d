// Finds the BY that a pattern's conditions imply. Without it, each event meets every open attempt.

#include <algorithm>

#include "core/text.h"
#include "rules/plan/patterns.h"

namespace edge::rules::plan {
namespace {

/// Whether a term makes the field `name` of `step` equal that of one of `others`.
bool isTiedTo(const Step& step, Slots others, std::string_view name, const Select& select) {
  const auto is_field = [&](const Expression& side, Slots slots) {
    return side.op == Expression::Op::kField && within(only(side.slot), slots) &&
           equalsIgnoringCase(select.sources[side.slot].schema->fields[side.position].name, name);
  };
  return std::ranges::any_of(step.conditions, [&](const StepCondition& condition) {
    const Expression& term = condition.term;
    if (term.op != Expression::Op::kCompare || term.outcomes != kEqual) return false;
    return (is_field(term.operands[0], only(step.slot)) && is_field(term.operands[1], others)) ||
           (is_field(term.operands[1], only(step.slot)) && is_field(term.operands[0], others));
  });
}

}  // namespace

void addImpliedKey(Select& select) {
  Pattern& pattern = *select.pattern;
  const PatternState& opening = pattern.states[0];
  if (pattern.selection == Selection::kStrict || opening.moves.size() != 1) return;
  const Step& first = pattern.steps[opening.moves[0].slot - kFirstSlot];
  if (first.repeat.most > 1) return;
  const std::vector<Field>& fields = select.sources[first.slot].schema->fields;
  for (std::uint32_t column = 0; column < fields.size(); ++column) {
    const Field& field = fields[column];
    const bool is_shared = std::ranges::all_of(pattern.steps, [&](const Step& step) {
      const Slots known = pattern.certain & (step.negated ? ~Slots{0} : step.before);
      return &step == &first || isTiedTo(step, known, field.name, select);
    });
    // A key leaves out events with NULL, which could match only if no later step were needed.
    const bool null_matters = !field.required && pattern.certain == only(first.slot);
    if (!is_shared || null_matters || pattern.steps.size() == 1 ||
        std::ranges::count(first.key, column) > 0) {
      continue;
    }
    for (Step& step : pattern.steps) {
      step.key.push_back(
          static_cast<std::uint32_t>(*select.sources[step.slot].schema->find(field.name)));
    }
  }
}

}  // namespace edge::rules::plan
