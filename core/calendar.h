#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/time.h"

namespace edge {

/// A board with no battery starts from 1970, or from when its firmware was built.
constexpr bool isSetClock(Time utc) {
  return utc.time_since_epoch() >=
         std::chrono::sys_days(std::chrono::year(2025) / 1 / 1).time_since_epoch();
}

/// Turns times on the agent's timeline into what the site's wall clock showed.
class Calendar {
 public:
  /// UTC.
  Calendar() = default;

  /// For an IANA zone such as "Europe/Berlin"; nothing when the system does not know it.
  static std::optional<Calendar> inZone(const std::string& name);
  void takeZoneOf(const Calendar& other) { zone_ = other.zone_; }

  /// Notes that the wall clock jumped by `step`. It corrects all the times of this run.
  void step(Duration step) { ahead_ += step; }

  /// Begins a new run, for a timeline that had reached `stopped` when the wall clock shows `utc`.
  /// The time between them counts as downtime if the clocks can tell how long that was.
  void restart(Time stopped, Time utc);

  /// How far UTC is ahead of the timeline in this run.
  Duration ahead() const { return ahead_; }

  Time toUtc(Time time) const {
    return time + (earlier_.empty() || time > earlier_.back().last ? ahead_ : aheadAt(time));
  }
  Time fromUtc(Time utc) const;
  std::string format(Time time) const { return formatTime(toUtc(time)); }

  /// How far local time was ahead of UTC.
  std::chrono::seconds utcOffset(Time time) const;

  /// All but the zone.
  static void archive(auto& self, auto& archive) { archive(self.ahead_, self.earlier_); }

 private:
  struct Zone;
  /// One or more earlier runs.
  struct Stretch {
    Time last;
    Duration ahead{};

    static void archive(auto& self, auto& archive) { archive(self.last, self.ahead); }
  };

  Duration aheadAt(Time time) const;

  std::shared_ptr<const Zone> zone_;
  Duration ahead_{};
  /// Oldest first.
  std::vector<Stretch> earlier_;
};

}  // namespace edge
