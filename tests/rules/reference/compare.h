#pragma once

#include "tests/rules/reference/model.h"

namespace edge::reference {

struct Outcome {
  /// The first row in which the two differ, or the engine's error; "" when they agree.
  std::string difference;
  std::size_t rules_with_rows = 0;
};

/// Runs the engine on the SQL of `given` and the reference on `meant`, over the inputs of each.
/// Rows must agree in order, time, start, end, uncertainty, and the type and value of each column.
Outcome compare(const Site& given, const Site& meant);

/// For a site on which the two differ: the difference, the rules and the inputs, with every rule,
/// condition and input removed that the difference does not need.
std::string describeFailure(Site site);

}  // namespace edge::reference
