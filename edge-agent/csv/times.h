#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "core/calendar.h"
#include "core/time.h"

namespace edge::csv {

enum class DateOrder { kUnknown, kDayFirst, kMonthFirst };

/// What settles the times that a file leaves open.
struct TimeRules {
  /// For times without a zone.
  Calendar calendar;
  DateOrder order = DateOrder::kUnknown;
  /// Numbers too small to count from 1970 are seconds after this.
  std::optional<Time> start;
  /// True when the user can set all these by `replay`'s options, so that messages name them.
  bool has_options = false;
};

struct Moment {
  Time time;
  bool has_seconds = true;
};

/// A date and time, or seconds to nanoseconds since 1970. `order_of_column` is asked only about a
/// date such as 02/03/2026. Throws Error or Ambiguity, without a location.
Moment parseMoment(std::string_view field, const TimeRules& rules,
                   const std::function<DateOrder()>& order_of_column);

/// Known for 13/02/2026 and for 02/13/2026.
DateOrder orderShownBy(std::string_view field);

/// True for 08:15 or 8:15:01.250 PM: a time with no date before it.
bool isTimeOfDay(std::string_view field);

}  // namespace edge::csv
