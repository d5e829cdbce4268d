#pragma once

#include "core/calendar.h"
#include "core/table_change.h"
#include "rules/runtime/table.h"

namespace edge::rules {

/// Throws Error, without a location, and changes nothing when any part of `change` is wrong.
void applyChange(const TableChange& change, Table& table, const Calendar& calendar);

}  // namespace edge::rules
