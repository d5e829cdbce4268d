#include "rules/plan/patterns.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

namespace edge::rules::plan {
namespace {

std::string labelOf(const syntax::PatternNode& node) {
  constexpr std::array kFormNames{"", "SEQ", "AND", "OR"};
  if (node.form != PatternForm::kStep) {
    std::string inside;
    for (const auto& child : node.children) inside += (inside.empty() ? "" : ", ") + labelOf(child);
    return fmt::format("{}({})", kFormNames.at(indexOf(node.form)), inside);
  }
  const auto [least, most] = node.repeat;
  const std::string upper = most == Repeat::kUnlimited ? "" : std::to_string(most);
  return (node.negated ? "NOT " : "") + node.alias.text +
         (least == 1 && most == 1 ? "" : fmt::format("{{{},{}}}", least, upper));
}

/// Tells the steps of each child where they stand among the other children.
void relateChildren(const PatternTree& tree, Pattern& pattern) {
  Slots earlier = 0;
  for (const PatternTree& child : tree.children) {
    for (Step& step : pattern.steps) {
      if (!within(only(step.slot), child.steps | child.negated)) continue;
      const Slots others = tree.steps & ~child.steps;
      if (tree.form == PatternForm::kAll) step.alongside |= others;
      if (tree.form == PatternForm::kEither) step.instead |= others;
      if (tree.form == PatternForm::kSequence) {
        step.before |= earlier;
        step.after |= others & ~earlier;
      }
      if (step.negated && child.form == PatternForm::kStep) {
        step.form = tree.steps;
        step.looks_back = tree.form == PatternForm::kAll || earlier == 0;
      }
    }
    earlier |= child.steps;
  }
}

PatternTree addSteps(const syntax::PatternNode& node, QueryScope& scope, Pattern& pattern) {
  PatternTree tree{node.form};
  if (node.form == PatternForm::kStep) {
    if (pattern.steps.size() == kMostSteps) {
      throw Error(node.where, fmt::format("a pattern has at most {} steps", kMostSteps));
    }
    const Slot slot = scope.addStep(node);
    pattern.steps.push_back({slot, node.repeat, node.negated});
    (node.negated ? tree.negated : tree.steps) = only(slot);
    if (node.repeat.least > 0) pattern.certain |= tree.steps;
    return tree;
  }
  for (const syntax::PatternNode& child : node.children) {
    if (child.negated && node.form == PatternForm::kEither) {
      throw Error(child.where, "NOT alone is no alternative; put it in a SEQ with what it follows");
    }
    const PatternTree& added = tree.children.emplace_back(addSteps(child, scope, pattern));
    tree.steps |= added.steps;
    tree.negated |= added.negated;
  }
  if (tree.steps == 0) throw Error(node.where, "this needs a step without NOT, to begin with");
  if (node.form == PatternForm::kEither) pattern.certain &= ~tree.steps;
  relateChildren(tree, pattern);
  return tree;
}

void addSharedField(const syntax::Name& name, Select& select) {
  std::optional<Type> shared;
  for (Step& step : select.pattern->steps) {
    Source& source = select.sources[step.slot];
    const std::uint32_t column = columnOf(*source.schema, name);
    const Type type = source.schema->fields[column].type;
    if (shared && type != *shared) {
      throw Error(name.where, fmt::format("{} is {} in one step and {} in another",
                                          quote(name.text), typeName(*shared), typeName(type)));
    }
    shared = type;
    source.used[column] = 1;
    step.key.push_back(column);
  }
}

void addCondition(Step& step, Expression term, Select& select) {
  const Slots self = only(step.slot);
  if (term.reads == self && !term.timely) {
    select.sources[step.slot].filter.push_back(std::move(term));
    return;
  }
  const Slots named = term.reads | term.folds;
  const bool skips_first = step.repeat.most > 1 && within(self, term.folds);
  if (step.negated && !within(named & ~self, step.before)) step.deferred = true;
  step.conditions.push_back(
      {std::move(term), step.negated ? 0 : named & step.alongside, skips_first});
}

void placeStepTerm(Expression term, Slots negated, Select& select) {
  Pattern& pattern = *select.pattern;
  const Slots named = term.reads | term.folds;
  if (std::popcount(named & negated) > 1) {
    throw Error(term.where, "this names two steps with NOT; give each a term of its own, with AND");
  }
  std::vector<Step*> owners;
  for (Step& step : pattern.steps) {
    const bool is_last = (named & negated) == 0 && (named & step.after) == 0;
    if (within(only(step.slot), named) && (step.negated || is_last)) owners.push_back(&step);
  }
  const auto is_only_aggregated = [&](const Step* step) {
    return !within(only(step->slot), term.reads);
  };
  if (owners.empty() || std::ranges::any_of(owners, is_only_aggregated)) {
    pattern.closing.push_back(std::move(term));
    return;
  }
  const auto is_never_true = [&](const Step* step) {
    return term.op == Expression::Op::kCompare &&
           std::ranges::any_of(term.operands, [&](auto& side) {
             return side.op == Expression::Op::kField && within(side.reads, step->instead);
           });
  };
  if (std::ranges::any_of(owners, is_never_true)) {
    throw Error(term.where,
                "this compares steps in different branches of OR, which never both happen");
  }
  for (Step* step : owners) addCondition(*step, term, select);
}

}  // namespace

void planPattern(const syntax::Pattern& written, QueryScope& scope) {
  Select& select = scope.planning().select;
  Pattern& pattern = select.pattern.emplace(Pattern{.within = written.within,
                                                    .selection = written.selection,
                                                    .consume = written.consume,
                                                    .label = labelOf(written.root)});
  const PatternTree root = addSteps(written.root, scope, pattern);
  for (const syntax::Name& name : written.by) addSharedField(name, select);
  pattern.states = statesOf(root, pattern.steps, written.root.where);
  pattern.written_key = written.by.size();
  scope.setPattern(pattern);
}

void placeStepTerms(Expressions& terms, Select& select) {
  Slots steps = 0;
  Slots negated = 0;
  for (const Step& step : select.pattern->steps) {
    steps |= only(step.slot);
    if (step.negated) negated |= only(step.slot);
  }
  for (Expression& term : std::exchange(terms, {})) {
    if (within(term.reads, steps)) {
      placeStepTerm(std::move(term), negated, select);
    } else if ((term.reads & negated) != 0) {
      throw Error(term.where,
                  "a step with NOT is judged before any JOIN; use a subquery in this term");
    } else {
      terms.push_back(std::move(term));
    }
  }
}

}  // namespace edge::rules::plan
