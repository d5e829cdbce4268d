#pragma once

#include <string>

#include "rules/workers/crew.h"

namespace edge::rules::workers {

/// How the rules would be shared among `workers` once they were busy, and why, as lines for a
/// person. It goes by what they have cost over `measured`, the span of their inputs so far.
std::string reportPlacement(const Crew& crew, const Catalog& catalog, std::size_t workers,
                            Duration measured);

}  // namespace edge::rules::workers
