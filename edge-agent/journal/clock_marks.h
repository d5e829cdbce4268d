#pragma once

#include "core/calendar.h"
#include "core/message.h"

/// What becomes of messages that are made before the wall clock is set.
namespace edge::journal {

/// Says so in its body, in case it is sent as it is.
void markClockUnset(Message& message);

/// The wall clock showed `before` when it was set, by `step`. Moves the times that were read off
/// it, and takes the mark away. `site` has never been stepped.
void correctClock(Message& message, Time before, Duration step, const Calendar& site);

}  // namespace edge::journal
