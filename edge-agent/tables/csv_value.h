#pragma once

#include <string_view>

#include "core/schema.h"
#include "core/value.h"

namespace edge::tables {

/// One field of a CSV file as a value of `type`; NULL when it is empty. Either mark may stand
/// before decimals, but only the file's `usual_mark` where it could also separate thousands.
/// Throws Error, without a location.
Value parseCsvValue(std::string_view field, Type type, char usual_mark);

}  // namespace edge::tables
