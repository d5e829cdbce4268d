#pragma once

#include <span>
#include <vector>

#include "core/calendar.h"
#include "core/schema.h"
#include "core/value.h"

namespace edge {

/// Gives a value from outside its declared type: text becomes an EPC, a time or a duration, a
/// number a duration in seconds, and whole numbers and reals each other. NULL stays NULL.
/// Throws Error, without a location, for anything else.
Value convert(const Value& value, Type type);

/// The same, with each time taken as UTC and put on the timeline.
Value convert(const Value& value, Type type, const Calendar& calendar);

/// The values of `given` in the order of `schema`, each converted. Those that it has no field for
/// are left out. Throws Error, naming the field.
std::vector<Value> convertFields(std::span<const Member> given, const Schema& schema,
                                 const Calendar& calendar = {});

}  // namespace edge
