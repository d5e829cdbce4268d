#include "edge-agent/live/agent.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <random>

#include "core/clock.h"
#include "core/log.h"
#include "core/value_json.h"
#include "edge-agent/live/heap_trimmer.h"
#include "edge-agent/version.h"

namespace edge {
namespace {

/// The counters in `status` are at most this old. A change of health is told at once.
constexpr Duration kStatusInterval = 5s;
/// A board with no battery starts from 1970, or from when its firmware was built.
constexpr Time kEarliestSetClock{
    std::chrono::sys_days(std::chrono::year(2025) / 1 / 1).time_since_epoch()};

std::string drawRunId() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}", device(), device());
}

}  // namespace

Agent::Agent(const Site& site)
    : site_(site),
      run_id_(drawRunId()),
      started_(currentTime()),
      pipeline_(site, run_id_, *this, counters_),
      tables_(site, pipeline_, counters_),
      intake_(site, pipeline_, counters_),
      delivery_(site.settings["uplinks"], {site.agent_id, site.data_dir, counters_}) {}

void Agent::run(const std::stop_token& stop) {
  if (delivery_.hasUplinks()) {
    updateStatus();
    delivery_.start();
  }
  log::info("agent {} started (version {}, run {})", site_.agent_id, kVersion, run_id_);
  if (site_.readers.size() == 0) log::warning("the site has no [readers], so nothing will be read");
  pipeline_.start(currentTime());
  intake_.start();
  tables_.start();

  Time next_status = currentTime() + kStatusInterval;
  std::uint64_t health_changes = 0;
  std::size_t connected = 0;
  HeapTrimmer trimmer;
  while (!stop.stop_requested()) {
    intake_.poll(pipeline_.nextDeadline(), stop);
    tables_.applyChanges();
    handOver();
    const bool due = currentTime() >= next_status;
    if (due) {
      next_status = currentTime() + kStatusInterval;
      trimmer.note(counters_["pipeline.reads"].total());
    }
    const std::size_t were_connected = std::exchange(connected, delivery_.connectedUplinks());
    if (due || connected != were_connected || health_changes != intake_.healthChanges()) {
      health_changes = intake_.healthChanges();
      updateStatus();
    }
  }

  // While the readers are still connected, so that no lamp stays lit.
  pipeline_.switchOutputsOff();
  intake_.stop();
  pipeline_.stop(currentTime());
  handOver();
  updateStatus();
  log::info("stopping: {} reads gave {} EPCIS events and {} alerts",
            counters_["pipeline.reads"].total(), counters_["pipeline.epcis_events"].total(),
            counters_["pipeline.alerts"].total());
}

void Agent::onMessage(Time time, Message message) {
  const bool stored = delivery_.hasUplinks();
  if (!stored || !message.fault.empty()) printer_.onMessage(time, message);
  if (stored) outgoing_.push_back(std::move(message));
}

void Agent::onOutput(Time time, const OutputChange& change) {
  intake_.setOutput(change.port, change.state);
  if (!delivery_.hasUplinks()) printer_.onOutput(time, change);
}

void Agent::handOver() {
  if (!delivery_.hasUplinks()) flushLines();
  if (!outgoing_.empty()) delivery_.submit(std::exchange(outgoing_, {}));
}

void Agent::updateStatus() {
  if (!delivery_.hasUplinks()) return;
  const Calendar& calendar = pipeline_.calendar();
  Json status{{"agent", site_.agent_id},
              {"version", kVersion},
              {"run", run_id_},
              {"started", calendar.format(started_)},
              {"config_hash", site_.hash}};
  status["clock"] = {{"set", calendar.toUtc(currentTime()) >= kEarliestSetClock},
                     {"stepped", toSeconds(calendar.toUtc(started_) - started_)}};
  std::uint64_t backlog = 0;
  Json uplinks = Json::object();
  for (const auto& [name, state] : delivery_.uplinkStates()) {
    uplinks[name] = {{"connected", state.connected}, {"backlog", state.backlog}};
    backlog = std::max(backlog, state.backlog);
  }
  status["backlog"] = backlog;
  status["uplinks"] = std::move(uplinks);
  Json& devices = status["devices"] = Json::object();
  for (const auto& [source, health] : intake_.health()) {
    devices[source] = {{"state", health.state},
                       {"reason", health.reason},
                       {"since", calendar.format(health.time)}};
  }
  status["counters"] = counters_.totals();
  if (std::string text = dumpJson(status); text != last_status_) {
    last_status_ = text;
    delivery_.setStatus(std::move(text));
  }
}

}  // namespace edge
