#include "edge-agent/service_manager.h"

#include <fmt/core.h>
#include <systemd/sd-daemon.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "core/text.h"
#include "core/time.h"

namespace edge {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr int kPingsPerPeriod = 4;
constexpr Duration kAskInterval = 5s;
constexpr Duration kTimeAskedFor = 60s;
/// Past this, a start or reload is taken to hang, and systemd may end it.
constexpr Duration kLongestStart = 30min;
/// systemd drops a whole message that is over 4 KB.
constexpr std::size_t kLongestStatus = 1000;

/// False when there is nobody to tell.
bool notifySystemd(const std::string& assignments) { return sd_notify(0, assignments.c_str()) > 0; }

Duration watchdogPeriod() {
  std::uint64_t microseconds = 0;
  return sd_watchdog_enabled(0, &microseconds) > 0 ? Duration(microseconds) : Duration::zero();
}

/// A line end would start another assignment, and systemd ignores text that is not UTF-8.
std::string asStatusLine(std::string_view text) {
  std::size_t size = std::min(text.size(), kLongestStatus);
  while (size > 0 && size < text.size() && isContinuationByte(text[size])) --size;
  std::string line(text.substr(0, size));
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
  return line;
}

}  // namespace

ServiceManager::ServiceManager() : ping_interval_(watchdogPeriod() / kPingsPerPeriod) {
  askForTime();
}

void ServiceManager::ready() {
  asker_ = {};
  // The watchdog's period went on running through a reload.
  notifySystemd("READY=1\nWATCHDOG=1");
}

ServiceManager::Reload::Reload(ServiceManager& manager) : manager_(manager) {
  notifySystemd(
      fmt::format("RELOADING=1\nMONOTONIC_USEC={}", SteadyClock::now().time_since_epoch() / 1us));
  manager.askForTime();
}

void ServiceManager::stopping() {
  asker_ = {};
  notifySystemd("STOPPING=1");
}

void ServiceManager::setStatus(std::string_view text) {
  std::string line = asStatusLine(text);
  if (line == status_) return;
  status_ = std::move(line);
  notifySystemd("STATUS=" + status_);
}

void ServiceManager::ping() {
  if (ping_interval_ == Duration::zero()) return;
  const SteadyClock::time_point now = SteadyClock::now();
  if (now < next_ping_) return;
  next_ping_ = now + ping_interval_;
  notifySystemd("WATCHDOG=1");
}

void ServiceManager::askForTime() {
  const Duration interval =
      ping_interval_ == Duration::zero() ? kAskInterval : std::min(kAskInterval, ping_interval_);
  asker_ = std::jthread([interval](const std::stop_token& stop) {
    // This puts off the watchdog as well as the time limit of a start or reload.
    const std::string request = fmt::format("EXTEND_TIMEOUT_USEC={}", kTimeAskedFor / 1us);
    const SteadyClock::time_point limit = SteadyClock::now() + kLongestStart;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stop.stop_requested() && SteadyClock::now() < limit && notifySystemd(request))
      stopped.wait_for(lock, stop, interval, [] { return false; });
  });
}

}  // namespace edge
