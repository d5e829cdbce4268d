#pragma once

#include <optional>

#include "core/epc/bits.h"
#include "core/epc/identifier.h"

namespace edge::epc {

/// Nothing unless the bits begin with a valid EPC. As the standard asks, what follows is ignored.
std::optional<Identifier> decode(const Bits& bits);

/// As a tag stores it, in whole 16-bit words. The identifier is valid and has an encoding, which
/// is not a '+' one. Throws Error when that encoding cannot hold it.
Bits encode(const Identifier& identifier);

}  // namespace edge::epc
