#pragma once

#include <memory>
#include <span>

#include "rules/syntax/tree.h"

namespace edge::rules::syntax {

/// The statements of all the files. Throws Error at the first fault.
Script parse(std::span<const std::shared_ptr<const Source>> files);

}  // namespace edge::rules::syntax
