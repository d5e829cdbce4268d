#include "edge-agent/live/intake.h"

#include <algorithm>
#include <iterator>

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
    : counters_(counters),
      queue_(counters),
      buffer_(site.max_delay, sink, counters),
      readers_(plan(site, site.readers).readers) {}

Intake::Plan Intake::plan(const Site& site, const ReaderNames& names) const {
  Plan plan{.max_delay = site.max_delay};
  std::vector<readers::Claim> claims;
  for (const Setting& table : site.settings["readers"].entries()) {
    const ReaderId id = names.find(table.name()).value_or(ReaderId());
    auto driver = readers::makeDriver(table, id, counters_);
    std::ranges::move(driver->claims(), std::back_inserter(claims));
    plan.readers.emplace(id, Reader{table, std::move(driver)});
  }
  readers::checkClaims(claims);
  for (const Setting& output : site.settings["outputs"].entries()) {
    output["port"].parsedBy([&](const std::string& text) {
      const auto port = names.findPort(text);
      if (!port || !plan.readers.contains(port->reader)) return;
      plan.readers.at(port->reader).driver->checkOutput(port->number);
      plan.outputs.insert(*port);
    });
  }
  return plan;
}

void Intake::checkStreams(const Catalog& catalog) const {
  for (const auto& [id, reader] : readers_) reader.driver->checkStreams(catalog);
}

void Intake::beGuest() {
  for (auto& [id, reader] : readers_) reader.driver->beGuest();
}

void Intake::start(Duration wall_clock_ahead) {
  wall_clock_ahead_ = wall_clock_ahead;
  for (auto& [id, reader] : readers_) launch(reader);
}

void Intake::launch(Reader& reader) {
  reader.thread = std::jthread([this, &reader](const std::stop_token& stop) {
    reader.driver->run(
        [&](Report&& report) { queue_.push(std::move(report), reader.table.name(), stop); }, stop);
  });
}

void Intake::switchTo(Plan plan) {
  buffer_.setMaxDelay(plan.max_delay);
  std::erase_if(levels_, [&](const auto& level) { return !plan.outputs.contains(level.first); });
  std::vector<ReaderId> leaving;
  for (auto& [id, reader] : readers_) {
    const auto next = plan.readers.find(id);
    if (next != plan.readers.end() && next->second.table.saysTheSameAs(reader.table)) continue;
    reader.thread.request_stop();
    leaving.push_back(id);
  }
  // First, as a driver and its successor would want the same port or the same reader.
  for (const ReaderId id : leaving) {
    const std::string name = readers_.at(id).table.name();
    readers_.erase(id);
    noteUnheard(id, name, !plan.readers.contains(id));
  }
  readers_.merge(plan.readers);
  for (auto& [id, reader] : readers_) {
    if (reader.thread.joinable()) continue;
    for (const auto& [port, level] : levels_) {
      if (port.reader == id) reader.driver->setOutput(port.number, level);
    }
    noteUnheard(id, reader.table.name(), false);
    launch(reader);
  }
}

void Intake::noteUnheard(ReaderId id, const std::string& name, bool for_good) {
  accept(queue_.take({}, {}));
  const Time now = currentTime();
  const auto known = health_.find(name);
  if (for_good || known == health_.end() || known->second.state != Health::kDown) {
    // A last `down` would leave an alarm on it raised for ever.
    const Health last{now, name, for_good ? "removed" : Health::kDown, "the site was reloaded"};
    queue_.push({.reader = id, .received = now, .others = {last}}, name, {});
    accept(queue_.take({}, {}));
  }
  if (!for_good) return;
  std::erase_if(health_, [&](const auto& device) {
    return device.first == name || device.first.starts_with(name + ':');
  });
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
  for (auto& [id, reader] : readers_) reader.thread.request_stop();
  for (auto& [id, reader] : readers_) reader.thread = {};
  accept(queue_.take({}, {}));
  buffer_.drain(currentTime());
}

void Intake::setOutput(Port port, bool state) {
  levels_[port] = state;
  const auto reader = readers_.find(port.reader);
  if (reader != readers_.end()) reader->second.driver->setOutput(port.number, state);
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
