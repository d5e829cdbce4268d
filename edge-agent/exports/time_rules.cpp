#include "edge-agent/exports/time_rules.h"

#include <fmt/core.h>

#include "core/error.h"

namespace edge::exports {
namespace {

Calendar calendarNamed(const std::string& zone) {
  // Abseil's name for a zone that has one offset all year.
  const bool is_offset = zone.starts_with('+') || zone.starts_with('-');
  if (auto calendar = Calendar::inZone(is_offset ? "Fixed/UTC" + zone + ":00" : zone))
    return *calendar;
  throw Error(fmt::format("--time-zone: {} is not a zone such as Europe/Berlin, UTC or +02:00",
                          quote(zone)));
}

csv::DateOrder orderNamed(const std::string& order) {
  if (order.empty()) return csv::DateOrder::kUnknown;
  if (order == "day-first") return csv::DateOrder::kDayFirst;
  if (order == "month-first") return csv::DateOrder::kMonthFirst;
  throw Error(fmt::format("--dates: {} is not day-first or month-first", quote(order)));
}

}  // namespace

csv::TimeRules timeRulesOf(const Options& options, const Calendar& usual) {
  csv::TimeRules rules{
      .calendar = options.time_zone.empty() ? usual : calendarNamed(options.time_zone),
      .order = orderNamed(options.dates),
      .has_options = true};
  if (options.start.empty()) return rules;
  try {
    const auto own_order = [&] { return csv::orderShownBy(options.start); };
    rules.start = csv::parseMoment(options.start, rules, own_order).time;
  } catch (const Error&) {
    throw Error(fmt::format("--start: {} is not a time such as 2026-03-02T08:15:00+01:00",
                            quote(options.start)));
  }
  return rules;
}

}  // namespace edge::exports
