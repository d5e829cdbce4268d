#pragma once

#include "tests/rules/reference/model.h"

namespace edge::reference {

/// No window, delay or pattern of a trial is longer.
inline constexpr Duration kLongestWait = 8s;

/// The rows that the site's rules must give, in order. It goes through every second in turn, so it
/// needs no timers; it forgets nothing, and has no index.
std::vector<Row> evaluate(const Site& site);

}  // namespace edge::reference
