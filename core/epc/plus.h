#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/epc/bits.h"
#include "core/epc/elements.h"

/// The '+' and '++' encodings of Tag Data Standard 2. They hold the elements of a barcode, so they
/// tell no length of the company prefix and have no URN.
namespace edge::epc {

struct PlusTag {
  Identifier identifier;
  Extras extras;
};

/// Nothing unless the bits begin with a valid EPC of these encodings. A host or further data that
/// cannot be read is left out, and does not cost the tag its identity.
std::optional<PlusTag> decodePlus(const Bits& bits);

}  // namespace edge::epc
