#include "readers/reporter.h"

#include <algorithm>
#include <utility>

#include "core/log.h"

namespace edge::readers {
namespace {

/// Enough to see what is wrong, and too few to wear out a memory card.
constexpr std::uint64_t kMostWarnings = 10;
constexpr Duration kWarningPeriod = 1min;
constexpr std::string_view kWaitingFor = "waiting for ";

}  // namespace

Reporter::Reporter(std::string name, ReaderId id, Counters& counters)
    : name_(std::move(name)),
      counters_(counters),
      reads_(counters["readers.reads"]),
      report_{.reader = id} {}

std::optional<Report> Reporter::take(Time received) {
  if (report_.reads.empty() && report_.others.empty() && report_.progress == kLongAgo) return {};
  reads_.add(report_.reads.size());
  report_.received = received;
  return std::exchange(report_, Report{.reader = report_.reader});
}

void Reporter::setState(Time time, std::string_view state, const std::string& reason) {
  if (state == state_ && reason == reason_) return;
  state_ = state;
  reason_ = reason;
  // Sorting by time must not undo the order of the changes.
  state_since_ = std::max(state_since_, time);
  report_.others.emplace_back(Health{state_since_, name_, state_, reason_});
  if (isUp()) {
    log::info("reader {} is up", name_);
  } else {
    log::warning("reader {}{}: {}", name_, state == Health::kDown ? " is down" : "", reason);
  }
}

void Reporter::setWaiting(Time time, std::string_view what) {
  setState(time, Health::kDown, fmt::format("{}{}", kWaitingFor, what));
}

bool Reporter::isWaiting(const Health& health) { return health.reason.starts_with(kWaitingFor); }

void Reporter::setAntenna(Time time, std::uint16_t antenna, bool connected) {
  const bool changed =
      connected ? antennas_down_.erase(antenna) > 0 : antennas_down_.emplace(antenna, time).second;
  if (!changed) return;
  const std::string source = fmt::format("{}:{}", name_, antenna);
  report_.others.emplace_back(connected ? Health{time, source, Health::kUp, ""}
                                        : Health{time, source, Health::kDown, "not connected"});
  warn(time, fmt::format("antenna {} is {}", antenna, connected ? "back" : "not connected"));
}

void Reporter::creditAntennas() {
  if (antennas_down_.empty()) return;
  for (const Read& read : report_.reads) {
    const auto down = antennas_down_.find(read.antenna);
    if (down == antennas_down_.end() || read.time <= down->second) continue;
    setAntenna(read.time, read.antenna, true);
  }
}

void Reporter::inputChanged(Time time, std::uint16_t port, bool state) {
  inputs_[port] = state;
  report_.others.emplace_back(Input{time, report_.reader, port, state});
}

void Reporter::inputFound(Time time, std::uint16_t port, bool state) {
  if (inputs_.try_emplace(port, state).first->second != state) inputChanged(time, port, state);
}

void Reporter::warn(Time now, std::string_view message) {
  if (now - warnings_since_ >= kWarningPeriod) {
    if (warnings_ > kMostWarnings) {
      log::warning("reader {}: {} more warnings were not shown", name_, warnings_ - kMostWarnings);
    }
    warnings_since_ = now;
    warnings_ = 0;
  }
  if (++warnings_ <= kMostWarnings) log::warning("reader {}: {}", name_, message);
}

void Reporter::drop(Time now, std::string_view reason, std::string_view message) {
  counters_[fmt::format("readers.dropped.{}", reason)].add();
  warn(now, message);
}

}  // namespace edge::readers
