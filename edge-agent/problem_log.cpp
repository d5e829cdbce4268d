#include "edge-agent/problem_log.h"

#include "core/clock.h"
#include "core/log.h"

namespace edge {

void ProblemLog::write(std::string_view line) {
  if (const Time now = currentTime(); now >= minute_end_) {
    tellOfUnshown();
    minute_end_ = now + 1min;
    count_ = 0;
  }
  if (++count_ <= kMostEachMinute) log::write(log::Level::kWarning, line);
}

void ProblemLog::tellOfUnshown() {
  if (count_ > kMostEachMinute)
    log::warning("{} more problems were not shown", count_ - kMostEachMinute);
}

}  // namespace edge
