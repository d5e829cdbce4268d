#include "core/calendar.h"

#include <absl/time/time.h>

#include <algorithm>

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

void Calendar::restart(Time stopped, Time utc) {
  // A board with no battery adds one at each boot.
  constexpr std::size_t kMostStretches = 256;
  if (!earlier_.empty() && earlier_.back().ahead == ahead_) earlier_.pop_back();
  if (earlier_.size() == kMostStretches) earlier_.erase(earlier_.begin());
  earlier_.push_back({stopped, ahead_});

  // Only two clocks that were both set, or one that has run on unset, tell the downtime.
  const auto comparable = std::find_if(earlier_.rbegin(), earlier_.rend(), [&](const Stretch& it) {
    return !isSetClock(utc) || isSetClock(it.last + it.ahead);
  });
  ahead_ = utc - stopped - 1us;
  if (comparable != earlier_.rend()) ahead_ = std::min(ahead_, comparable->ahead);
}

Duration Calendar::aheadAt(Time time) const {
  return std::ranges::lower_bound(earlier_, time, {}, &Stretch::last)->ahead;
}

Time Calendar::fromUtc(Time utc) const {
  Duration ahead = ahead_;
  for (auto it = earlier_.rbegin(); it != earlier_.rend() && utc - ahead <= it->last; ++it) {
    if (isSetClock(it->last + it->ahead)) ahead = it->ahead;
  }
  return utc - ahead;
}

std::chrono::seconds Calendar::utcOffset(Time time) const {
  if (!zone_) return {};
  const absl::Time utc = absl::FromUnixMicros(toUtc(time).time_since_epoch().count());
  return std::chrono::seconds(zone_->rules.At(utc).offset);
}

}  // namespace edge
