#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/counters.h"
#include "core/observation.h"

namespace edge::readers {

/// Builds the Reports of one reader, and logs and counts for its driver. It outlives connections,
/// so that only changes of state are told.
class Reporter {
 public:
  /// The state of a reader that works, but that someone should look at.
  static constexpr const char* kWarning = "warning";

  Reporter(std::string name, ReaderId id, Counters& counters);

  const std::string& name() const { return name_; }

  /// The report that is being built.
  Report& report() { return report_; }

  /// Gives that report and starts the next; nothing when it would say nothing.
  std::optional<Report> take(Time received);

  /// Tells of the reader's state, unless both it and the reason are as they were.
  void setState(Time time, std::string_view state, const std::string& reason = "");
  /// It is down, but only until its device calls or first speaks, which `probe` waits for. The
  /// reason is "waiting for `what`".
  void setWaiting(Time time, std::string_view what);
  static bool isWaiting(const Health& health);
  bool isUp() const { return state_ == Health::kUp; }
  bool isDown() const { return state_ == Health::kDown; }

  /// Antennas are taken to be connected until this says otherwise.
  void setAntenna(Time time, std::uint16_t antenna, bool connected);
  /// Notes that an antenna that has read a tag in this report is connected, whatever was said.
  void creditAntennas();

  void inputChanged(Time time, std::uint16_t port, bool state);
  /// Tells of a change that was missed, such as while the reader was not connected.
  void inputFound(Time time, std::uint16_t port, bool state);

  /// Logs a warning, unless there have been many just now.
  void warn(Time now, std::string_view message);
  /// Also counts it, as `readers.dropped.REASON`.
  void drop(Time now, std::string_view reason, std::string_view message);

 private:
  std::string name_;
  Counters& counters_;
  Counter& reads_;
  Report report_;

  std::string state_;
  std::string reason_;
  Time state_since_ = kLongAgo;
  /// Since when.
  std::map<std::uint16_t, Time> antennas_down_;
  std::map<std::uint16_t, bool> inputs_;

  Time warnings_since_ = kLongAgo;
  std::uint64_t warnings_ = 0;
};

}  // namespace edge::readers
