#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "rules/plan/plan.h"

namespace edge::rules::plan {

/// Whatever the name's case.
std::optional<AggregateKind> aggregateKindOf(std::string_view name);
std::vector<std::string_view> aggregateNames();

/// Fills in the label and the kind of the argument, and gives the type of the result. Throws Error
/// when the argument does not suit.
Type completeAggregate(Aggregate& aggregate, const Location& where);

}  // namespace edge::rules::plan
