#pragma once

#include <string_view>
#include <variant>

#include "core/observation.h"
#include "readers/lines/options.h"

namespace edge::readers::lines {

/// What one line says, with no time or reader yet. Throws Error, naming the cause.
std::variant<Read, NamedEvent> decodeLine(std::string_view line, const Options& options);

}  // namespace edge::readers::lines
