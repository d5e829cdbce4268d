#pragma once

#include "core/time.h"

namespace edge {

/// The present on the agent's timeline: UTC at the first call, and from then on the time that has
/// really passed, suspends included. Any thread may call it; the pipeline never does.
Time currentTime();

/// How far the wall clock has been stepped ahead of the timeline since the first call.
Duration wallClockAhead();

}  // namespace edge
