#pragma once

#include <vector>

#include "core/calendar.h"
#include "core/table_change.h"
#include "rules/engine.h"

namespace edge {

/// Changes that would fill again, with their times in UTC, the tables whose times all came from
/// outside. Those mean a reading of the wall clock, where a rule's mean a point on the timeline.
std::vector<TableChange> tablesOfGivenTimes(const rules::Engine& engine, const Calendar& calendar);

}  // namespace edge
