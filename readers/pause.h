#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "core/backoff.h"
#include "core/clock.h"

namespace edge::readers {

/// Sleeps, but not past a stop.
inline void pause(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
}

/// The waits between attempts to reach a device. They are short, because a reader that is back is
/// missing trucks until we are.
inline Backoff reconnectionBackoff() {
  return {250ms, 5s, static_cast<std::uint64_t>(currentTime().time_since_epoch().count())};
}

}  // namespace edge::readers
