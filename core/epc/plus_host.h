#pragma once

#include <string>

#include "core/epc/plus_reader.h"

namespace edge::epc {

/// The host of a '++' tag's Digital Link, or "" for one that is no host name.
std::string readPlusHost(PlusReader& reader);

}  // namespace edge::epc
