#include "core/calendar.h"

#include <absl/time/time.h>

namespace edge {

struct Calendar::Zone {
  absl::TimeZone rules;
};

std::optional<Calendar> Calendar::inZone(const std::string& name) {
  Zone zone;
  if (!absl::LoadTimeZone(name, &zone.rules)) return std::nullopt;
  Calendar calendar;
  calendar.zone_ = std::make_shared<const Zone>(zone);
  return calendar;
}

std::chrono::seconds Calendar::utcOffset(Time time) const {
  if (!zone_) return {};
  const absl::Time utc = absl::FromUnixMicros(toUtc(time).time_since_epoch().count());
  return std::chrono::seconds(zone_->rules.At(utc).offset);
}

}  // namespace edge
