#pragma once

#include <array>

#include "core/time.h"

namespace edge::readers {

/// Works out Report::progress for one connection: how far the reader has told all it heard.
///
/// A read vouches for its own time. A pulse (a keepalive, or the answer to a ping) has no time,
/// and vouches for the moment it arrived only while the line is calm. After a stall the pulses are
/// as old as the backlog that they come with, so they count for nothing until that has passed.
class Progress {
 public:
  /// `period` is how often pulses were asked for. A reader that sends them less often is learnt.
  Progress(Duration period, Time connected);

  /// For each arrival, in this order: heard(), then each of the others that it held.
  void heard(Time received);
  void reads(Time latest);
  void keepalive();
  void answer(Time asked);

  /// Never goes back. kLongAgo until something has vouched.
  Time value() const { return value_; }

 private:
  void pulse(Time sent);
  void advanceTo(Time time);

  Duration period_;
  Time received_;
  Time last_pulse_;
  std::array<Duration, 2> pulse_gaps_{};
  Time calm_from_ = kLongAgo;
  Time value_ = kLongAgo;
};

}  // namespace edge::readers
