#include "store/limits.h"

namespace edge::store {

Limits Limits::from(const Setting& table) {
  if (!table) return {};
  table.allowOnly({"max_size", "history_size", "history_age", "commit_interval"});
  Limits limits;
  if (const auto given = table["max_size"]) {
    limits = {.max_bytes = given.size(std::int64_t{1} << 20, std::int64_t{1} << 40)};
  }
  if (const auto given = table["history_size"])
    limits.history_bytes = given.size(0, limits.max_bytes);
  if (const auto given = table["history_age"])
    limits.history_age = given.duration(1min, 3650 * 24h);
  if (const auto given = table["commit_interval"])
    limits.commit_interval = given.duration(10ms, 1s);
  return limits;
}

}  // namespace edge::store
