#pragma once

#include "rules/plan/query_scope.h"

namespace edge::rules::plan {

/// Adds the steps to the scope, as its first sources, and gives the SELECT its pattern. Throws
/// Error.
void planPattern(const syntax::Pattern& written, QueryScope& scope);

/// Takes each term that names only steps from `terms`, and gives it to its step. Throws Error.
void placeStepTerms(Expressions& terms, Select& select);

/// After placeStepTerms().
void addImpliedKey(Select& select);

/// A pattern's tree, with slots for steps.
struct PatternTree {
  PatternForm form = PatternForm::kStep;
  std::vector<PatternTree> children;
  /// The steps in it: those without NOT, and those with.
  Slots steps = 0;
  Slots negated = 0;
};

/// Every state that an attempt can reach. Throws Error, pointing at `where`, for too many.
std::vector<PatternState> statesOf(const PatternTree& root, std::span<const Step> steps,
                                   const Location& where);

}  // namespace edge::rules::plan
