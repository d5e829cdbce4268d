#pragma once

#include "core/time.h"

namespace edge {

/// The present on the agent's timeline: UTC at the first call, and from then on the time that has
/// really passed, suspends included. Any thread may call it; the pipeline never does.
Time currentTime();

/// How far the wall clock is ahead of the timeline.
Duration wallClockAhead();

/// Moves the timeline so that the wall clock is `ahead` of it, to go on where an earlier run
/// stopped. Times taken before this cannot be compared with those after.
void moveTimeline(Duration ahead);

/// What the wall clock shows.
Time currentUtc();

}  // namespace edge
