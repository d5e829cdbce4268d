#pragma once

#include <string_view>

namespace edge {

inline constexpr std::string_view kVersion = EDGE_VERSION;

}  // namespace edge
