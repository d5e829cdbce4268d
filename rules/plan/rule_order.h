#pragma once

#include <span>
#include <vector>

#include "rules/syntax/tree.h"

namespace edge::rules::plan {

/// First the rules that read no other, then those that read only these, and so on; each level by
/// name. Throws Error for a cycle.
std::vector<const syntax::Rule*> inRunningOrder(std::span<const syntax::Rule> rules);

}  // namespace edge::rules::plan
