#include "edge-agent/live/intake.h"

#include <algorithm>

#include "core/clock.h"
#include "core/log.h"

namespace edge {
namespace {

/// A deadline that waits on a stalled reader stays due, and must not make the loop spin.
constexpr Duration kShortestWait = 1ms;
constexpr Duration kLongestWait = 1s;

/// NTP slews smaller errors, and the timeline follows a slew by itself.
constexpr Duration kSmallestClockStep = 100ms;

}  // namespace

Intake::Intake(const Site& site, cleaning::OrderedSink& sink, Counters& counters)
    : buffer_(site.max_delay, sink, counters) {
  for (const Setting& table : site.settings["readers"].entries()) {
    drivers_.push_back(readers::makeDriver(table, *site.readers.find(table.name()), counters));
  }
}

void Intake::start() {
  for (const auto& driver : drivers_) {
    threads_.emplace_back([this, &driver](const std::stop_token& stop) {
      driver->run([&](Report&& report) { queue_.push(std::move(report), stop); }, stop);
    });
  }
}

void Intake::poll(Time deadline, const std::stop_token& stop) {
  const Time wake = std::min(deadline, buffer_.earliest()) + buffer_.delay();
  auto reports = queue_.take(std::clamp(wake - currentTime(), kShortestWait, kLongestWait), stop);
  const Time now = currentTime();
  accept(std::move(reports));
  watchWallClock(now);
  buffer_.release(now);
}

void Intake::stop() {
  for (std::jthread& thread : threads_) thread.request_stop();
  threads_.clear();
  accept(queue_.take({}, {}));
  buffer_.drain(currentTime());
}

void Intake::setOutput(Port port, bool state) {
  if (indexOf(port.reader) < drivers_.size())
    drivers_[indexOf(port.reader)]->setOutput(port.number, state);
}

void Intake::accept(std::vector<Report> reports) {
  for (Report& report : reports) {
    for (const Observation& observation : report.others) {
      if (const auto* health = std::get_if<Health>(&observation)) {
        health_[health->source] = *health;
        ++health_changes_;
      }
    }
    buffer_.add(std::move(report));
  }
}

void Intake::watchWallClock(Time now) {
  const Duration step = wallClockAhead() - wall_clock_ahead_;
  // Read twice, as a thread that is paused between the two clocks sees a step that never was.
  if (abs(step) < kSmallestClockStep || abs(wallClockAhead() - wall_clock_ahead_ - step) > 1ms)
    return;
  wall_clock_ahead_ += step;
  log::warning("the wall clock stepped by {}", formatDuration(step));
  buffer_.add({.received = now, .others = {ClockChange{now, ClockChange::What::kStep, step}}});
}

}  // namespace edge
