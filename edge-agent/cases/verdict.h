#pragma once

#include <string>
#include <vector>

#include "edge-agent/cases/case.h"
#include "edge-agent/cases/trial.h"

namespace edge::cases {

/// Lines that say how the outcome falls short of the case; none when it passes.
std::vector<std::string> shortfalls(const Case& test, const Outcome& outcome);

}  // namespace edge::cases
