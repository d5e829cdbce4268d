#pragma once

#include <optional>

#include "rules/plan/query_scope.h"

namespace edge::rules::plan {

/// Checks GROUP BY into the scope's grouping.
void checkGroupBy(const syntax::Select& written, QueryScope& scope);

/// Gives `query` the scope's grouping. `results` is all that is evaluated on a finished group.
void finishGrouping(QueryScope& scope, std::span<const Expression* const> results, Query& query);

/// How rows leave the groups of a SELECT's window. Throws Error for an aggregate that cannot
/// follow.
Removal removalOf(const Select& select);

}  // namespace edge::rules::plan
