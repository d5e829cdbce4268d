#pragma once

#include <memory>
#include <span>

#include "rules/syntax/tree.h"

namespace edge::rules::syntax {

/// The statements of all the files. Throws Error at the first fault.
Script parse(std::span<const std::shared_ptr<const Source>> files);

/// Adds the rules of `draft`, each in the place of any of its name, and gives the name of the last.
/// A bare SELECT serves as a rule. Throws Error.
std::string addDraft(const std::shared_ptr<const Source>& draft, Script& script);

}  // namespace edge::rules::syntax
