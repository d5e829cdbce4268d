#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/catalog.h"
#include "rules/plan/plan.h"

namespace edge::rules::plan {

/// Adds a warning for each filter of a built-in stream that asks for a value which never comes,
/// such as a misspelt portal. Such a rule would load, and stay silent for ever.
void warnOfUnknownValues(const std::map<std::string, std::vector<std::string>>& known,
                         const Catalog& catalog, Program& program);

}  // namespace edge::rules::plan
