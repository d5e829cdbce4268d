#include "core/clock.h"

#include <ctime>

namespace edge {
namespace {

Duration readClock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec / 1000);
}

}  // namespace

Time currentTime() {
  static const Time boot(readClock(CLOCK_REALTIME) - readClock(CLOCK_BOOTTIME));
  return boot + readClock(CLOCK_BOOTTIME);
}

Duration wallClockAhead() {
  const Time now = currentTime();
  return Time(readClock(CLOCK_REALTIME)) - now;
}

}  // namespace edge
