#include "readers/progress.h"

#include <algorithm>

namespace edge::readers {
namespace {

/// A read may still be inside the reader when a later read or a keepalive leaves it.
constexpr Duration kTimeInsideReader = 50ms;
/// Reads that arrive later than this are a backlog.
constexpr Duration kBacklogLag = 250ms;
/// A backlog comes in one rush, so it is over once nothing late has come for this long.
constexpr Duration kTimeToSettle = 400ms;

}  // namespace

Progress::Progress(Duration period, Time connected)
    : period_(period), received_(connected), last_pulse_(connected) {}

void Progress::heard(Time received) {
  // The shorter of two gaps, because one long gap is a stall and not a habit.
  const Duration usual_gap = std::max(period_, std::ranges::min(pulse_gaps_));
  if (received - received_ > 2 * usual_gap) calm_from_ = received + kTimeToSettle;
  received_ = received;
}

void Progress::reads(Time latest) {
  if (received_ - latest > kBacklogLag) calm_from_ = received_ + kTimeToSettle;
  advanceTo(latest);
}

void Progress::keepalive() {
  // One that is a little late was sent when it was due.
  pulse(std::min(received_, last_pulse_ + std::max(period_, pulse_gaps_[0])));
}

void Progress::answer(Time asked) { pulse(asked); }

void Progress::pulse(Time sent) {
  pulse_gaps_ = {received_ - last_pulse_, pulse_gaps_[0]};
  last_pulse_ = received_;
  if (received_ >= calm_from_) advanceTo(sent);
}

void Progress::advanceTo(Time time) { value_ = std::max(value_, time - kTimeInsideReader); }

}  // namespace edge::readers
