#pragma once

#include "rules/plan/select_planner.h"

namespace edge::rules::plan {

/// Checks one action of the rule whose result is `row`. What is not a column is asked of `select`,
/// which is null after a UNION. Throws Error.
Action planAction(const syntax::Action& written, const Schema& row, SelectPlanner* select,
                  Relations& relations, Checker& checker);

}  // namespace edge::rules::plan
