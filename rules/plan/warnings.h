#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/catalog.h"
#include "rules/plan/plan.h"

namespace edge::rules::plan {

/// By name, the fields of built-in streams whose values are all known.
using KnownValues = std::map<std::string, std::vector<std::string>>;

/// What is allowed but would leave a rule silent for ever, or does nothing, each as
/// `file:line:column: what`.
std::vector<std::string> warningsOf(const Program& program, const Catalog& catalog,
                                    const KnownValues& known);

}  // namespace edge::rules::plan
