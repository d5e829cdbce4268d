#pragma once

#include <cstddef>
#include <limits>
#include <string_view>

#include "core/value.h"

namespace edge {

inline constexpr std::size_t kMostJsonDepth = 32;
/// Of one object. They are searched one by one.
inline constexpr std::size_t kMostJsonMembers = 1024;

struct JsonOptions {
  std::size_t most_values = std::numeric_limits<std::size_t>::max();
  /// For an unsigned integer past the range of INTEGER, which would lose digits as a REAL.
  bool long_integers_as_text = false;
};

/// Takes each JSON type as its nearest Kind. Throws Error, without a location, for what is not
/// JSON, and as soon as a limit is passed.
Value parseJson(std::string_view text, const JsonOptions& options = {});

}  // namespace edge
