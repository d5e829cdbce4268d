#pragma once

#include <cstdint>

#include "core/settings.h"
#include "core/time.h"

namespace edge::store {

struct Limits {
  /// Reads `[store]`, which may be absent. Throws Error.
  static Limits from(const Setting& table);

  std::int64_t max_bytes = std::int64_t{1} << 30;
  std::int64_t history_bytes = max_bytes / 2;
  Duration history_age = 7 * 24h;
  /// From the start of one commit to the start of the next. A commit costs as much as a hundred
  /// rows and wears flash, so a little delay is traded for fewer of them.
  Duration commit_interval = 10ms;
};

}  // namespace edge::store
