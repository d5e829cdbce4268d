#pragma once

#include <functional>
#include <optional>
#include <stop_token>

#include "core/event.h"
#include "edge-agent/config/site.h"

namespace edge::console {

struct Walk {
  std::function<bool(const Event&)> wants;
  /// Only events whose `time` is earlier.
  Time before = kNever;
  /// How much of the journal it reads before it gives up.
  std::size_t most_bytes = 32 << 20;
  std::stop_token stop;
};

/// Shows `visit` the wanted events of the journal's built-in streams, the latest first, until it
/// gives false. Returns the `before` with which to go on, or nothing at the start of the journal.
/// It never ends among events of one time, so going on misses none. For any thread; throws Error.
std::optional<Time> walkBack(const Site& site, const Walk& walk,
                             const std::function<bool(const Event&)>& visit);

}  // namespace edge::console
