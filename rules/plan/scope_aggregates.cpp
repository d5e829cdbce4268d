// What an aggregate covers in a QueryScope: a group's rows, or the events of a pattern's step.

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "rules/plan/aggregates.h"
#include "rules/plan/query_scope.h"

namespace edge::rules::plan {

Expression QueryScope::aggregate(const syntax::Expression& call) {
  const Location& where = call.where;
  if (call.operands.size() != 1) throw Error(where, quote(call.name) + " takes one argument");
  if (in_aggregate_) throw Error(where, "an aggregate cannot stand inside another");
  Aggregate aggregate{{*aggregateKindOf(call.name), {}, call.distinct}};
  std::optional<Slot> step = stepCountedBy(call);
  const bool counts_rows =
      step || (aggregate.shape.kind == AggregateKind::kCount && !call.distinct &&
               call.operands[0].form == syntax::Expression::Form::kStar);

  const Clause clause = std::exchange(clause_, Clause::kRow);
  in_aggregate_ = true;
  aggregate.argument =
      counts_rows ? constantOf(Value::ofBoolean(true), where) : check(call.operands[0]);
  if (call.filter) aggregate.filter = planning_.checker.checkCondition(*call.filter, *this);
  in_aggregate_ = false;
  clause_ = clause;

  Expression result{
      .type = completeAggregate(aggregate, where), .label = aggregate.label, .where = where};
  if (!step) step = stepCoveredBy(aggregate, where);
  if (step) {
    const Slots reads = aggregate.argument.reads | (aggregate.filter ? aggregate.filter->reads : 0);
    result.op = Expression::Op::kNested;
    result.position = planning_.nested_values++;
    result.timely = true;
    result.folds = only(*step);
    result.reads = reads & ~result.folds;
    planning_.select.folds.push_back({result.position, *step, std::move(aggregate)});
    return result;
  }
  if (clause_ == Clause::kRow) {
    throw Error(where,
                "an aggregate cannot stand here, where rows are seen one by one; use HAVING");
  }
  result.op = Expression::Op::kField;
  result.position = addToGrouping(std::move(aggregate), where);
  result.slot = grouping_.slot;
  result.reads = only(result.slot);
  return result;
}

std::uint32_t QueryScope::addToGrouping(Aggregate aggregate, const Location& where) {
  std::vector<Aggregate>& all = grouping_.aggregates;
  if (all.empty()) grouping_.slot = newSlot({.where = where});
  const auto same = std::ranges::find(all, aggregate.label, &Aggregate::label);
  const auto position = static_cast<std::uint32_t>(same - all.begin());
  if (position == kMostAggregates) {
    throw Error(where, fmt::format("a SELECT has at most {} aggregates", kMostAggregates));
  }
  if (same == all.end()) all.push_back(std::move(aggregate));
  return position;
}

std::optional<Slot> QueryScope::stepCountedBy(const syntax::Expression& call) {
  const syntax::Expression& argument = call.operands[0];
  if (pattern_ == nullptr || aggregateKindOf(call.name) != AggregateKind::kCount || call.distinct) {
    return std::nullopt;
  }
  const bool is_alias =
      argument.form == syntax::Expression::Form::kName && argument.qualifier.empty();
  if (!is_alias && argument.form != syntax::Expression::Form::kStar) return std::nullopt;
  const Visible* named = withAlias(is_alias ? argument.name : argument.qualifier);
  if (named == nullptr || named->slot > pattern_->steps.back().slot) return std::nullopt;
  if (pattern_->steps[named->slot - kFirstSlot].negated) {
    throw Error(argument.where, "a step with NOT has no events to count");
  }
  return named->slot;
}

std::optional<Slot> QueryScope::stepCoveredBy(const Aggregate& aggregate, const Location& where) {
  if (pattern_ == nullptr) return std::nullopt;
  const Slots reads = aggregate.argument.reads | (aggregate.filter ? aggregate.filter->reads : 0);
  Slots steps = 0;
  Slots repeated = 0;
  for (const Step& step : pattern_->steps) {
    if (!step.negated) steps |= only(step.slot);
    if (step.repeat.most > 1) repeated |= only(step.slot);
  }
  const bool joined = !written_.relations.empty();
  if (joined && (!within(reads, steps) || (reads & repeated) == 0)) return std::nullopt;
  const Slots candidates = reads == 0                ? repeated
                           : (reads & repeated) != 0 ? reads & repeated
                                                     : reads;
  if (!std::has_single_bit(candidates) || !within(reads, steps)) {
    throw Error(where,
                "in a pattern an aggregate covers the events of one step that is no NOT, as "
                "in COUNT(s) or AVG(s.value)");
  }
  return static_cast<Slot>(std::countr_zero(candidates));
}

Expression QueryScope::subquery(const syntax::Expression& written) {
  return planSubquery(written, *this);
}

}  // namespace edge::rules::plan
