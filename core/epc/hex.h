#pragma once

#include <optional>
#include <string_view>

#include "core/epc/bits.h"

namespace edge::epc {

/// Four bits a digit, in either case. Spaces may divide the digits into groups, and a group may
/// begin with `0x`. Nothing for any other text; throws Error beyond Epc::kMostBits.
std::optional<Bits> parseHexDigits(std::string_view text);

}  // namespace edge::epc
