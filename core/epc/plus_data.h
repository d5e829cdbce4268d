#pragma once

#include <optional>

#include "core/epc/elements.h"
#include "core/epc/plus_reader.h"

namespace edge::epc {

/// The next element of the +AIDC data behind an EPC. Nothing when it is damaged, or has an AI that
/// is not known; what follows it cannot then be found.
std::optional<Element> readPlusElement(PlusReader& reader);

}  // namespace edge::epc
