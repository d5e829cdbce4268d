#pragma once

#include "core/schema.h"
#include "core/value.h"

namespace edge {

/// Gives a value from outside its declared type: text becomes an EPC, a time or a duration, a
/// number a duration in seconds, and whole numbers and reals each other. NULL stays NULL.
/// Throws Error, without a location, for anything else.
Value convert(const Value& value, Type type);

}  // namespace edge
