#include "rules/plan/grouping.h"

#include <algorithm>

namespace edge::rules::plan {

void checkGroupBy(const syntax::Select& written, QueryScope& scope) {
  if (!written.group_by) return;
  for (const syntax::Expression& key : *written.group_by) {
    if (key.form == syntax::Expression::Form::kLiteral) {
      throw Error(key.where, "GROUP BY takes names and expressions, not a constant or a position");
    }
    Expression checked = scope.check(key);
    scope.grouping().keys.push_back(std::move(checked));
  }
}

void finishGrouping(QueryScope& scope, std::span<const Expression* const> results, Query& query) {
  Grouping& grouping = query.grouping.emplace(std::move(scope.grouping()));
  for (const Expression* result : results) grouping.latest |= result->reads;
  for (const Expression& term : query.having) grouping.latest |= term.reads;
  grouping.latest &= scope.ownSlots() & ~only(grouping.slot);
}

Removal removalOf(const Select& select) {
  const WindowShape window = select.groupWindow();
  // An alarm needs to see a group empty, a step after its rows were all there.
  const bool tumbles = window.rows == 0 && window.slide == window.range && !select.alarm;
  if (!window.exists() || window.session_gap > 0us || tumbles) return Removal::kNever;
  const Grouping& grouping = *select.grouping;
  const auto is_grouped = [&](const Expression& key) {
    return std::ranges::any_of(grouping.keys,
                               [&](auto& it) { return describe(it) == describe(key); });
  };
  if (window.rows == 0 || std::ranges::all_of(select.sources[kFirstSlot].partition, is_grouped)) {
    return Removal::kOldestFirst;
  }
  for (const Aggregate& aggregate : grouping.aggregates) {
    if (aggregate.shape.kind < AggregateKind::kCumulativeTime) continue;
    throw Error(
        aggregate.argument.where,
        "time in a state needs unbroken rows, so GROUP BY must include what PARTITION BY has");
  }
  return Removal::kAnyOrder;
}

}  // namespace edge::rules::plan
