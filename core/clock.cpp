#include "core/clock.h"

#include <atomic>
#include <ctime>

namespace edge {
namespace {

Duration readClock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return std::chrono::seconds(now.tv_sec) + Duration(now.tv_nsec / 1000);
}

std::atomic<Time>& bootTime() {
  static std::atomic<Time> boot(Time(readClock(CLOCK_REALTIME) - readClock(CLOCK_BOOTTIME)));
  return boot;
}

}  // namespace

Time currentTime() {
  return bootTime().load(std::memory_order_relaxed) + readClock(CLOCK_BOOTTIME);
}

Duration wallClockAhead() {
  const Time now = currentTime();
  return currentUtc() - now;
}

void moveTimeline(Duration ahead) {
  const Duration since_boot = readClock(CLOCK_BOOTTIME);
  bootTime() = currentUtc() - ahead - since_boot;
}

Time currentUtc() { return Time(readClock(CLOCK_REALTIME)); }

}  // namespace edge
