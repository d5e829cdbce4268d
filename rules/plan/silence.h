#pragma once

#include "rules/plan/plan.h"

namespace edge::rules::plan {

/// For a SELECT that is grouped in a window: notes which of its rows could be untrue if events were
/// missing. `COUNT(*) < 5` could; `COUNT(*) > 5` is proved by the events that came, and an average
/// speaks only of those.
void noteWhatRestsOnSilence(Select& select);

}  // namespace edge::rules::plan
