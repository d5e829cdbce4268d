#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/time.h"

namespace edge {

/// Turns times on the agent's timeline into what the site's wall clock showed.
class Calendar {
 public:
  /// UTC.
  Calendar() = default;

  /// For an IANA zone such as "Europe/Berlin"; nothing when the system does not know it.
  static std::optional<Calendar> inZone(const std::string& name);

  /// Notes that the wall clock jumped by `step`.
  void step(Duration step) { ahead_ += step; }

  Time toUtc(Time time) const { return time + ahead_; }
  std::string format(Time time) const { return formatTime(toUtc(time)); }

  /// How far local time was ahead of UTC.
  std::chrono::seconds utcOffset(Time time) const;

 private:
  struct Zone;
  std::shared_ptr<const Zone> zone_;
  Duration ahead_{};
};

}  // namespace edge
