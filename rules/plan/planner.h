#pragma once

#include "core/calendar.h"
#include "core/catalog.h"
#include "rules/plan/plan.h"
#include "rules/syntax/tree.h"

namespace edge::rules::plan {

/// Checks a script and plans its rules. The catalog gains its streams and one for each rule, and
/// outlives the program. Throws Error at the first fault.
Program planScript(const syntax::Script& script, Catalog& catalog, const Calendar& calendar);

}  // namespace edge::rules::plan
