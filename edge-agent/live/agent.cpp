#include "edge-agent/live/agent.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <random>

#include "core/clock.h"
#include "core/log.h"
#include "edge-agent/live/heap_trimmer.h"
#include "edge-agent/live/status.h"
#include "edge-agent/version.h"

namespace edge {
namespace {

/// The counters in `status` are at most this old. A change of health is told at once.
constexpr Duration kStatusInterval = 5s;
/// A site server's deadlines wait for its gateways, so it looks at those instead.
constexpr Duration kLagInterval = 250ms;

std::string drawRunId() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}", device(), device());
}

}  // namespace

Agent::Agent(const Site& site)
    : site_(std::make_shared<const Site>(site)),
      run_id_(drawRunId()),
      durable_(site, run_id_, *this, counters_, {.stopwatch = readStopwatch}),
      intake_(site, *this, counters_),
      mailbox_([this] { intake_.wake(); }),
      commands_(site.agent_id, counters_, [this] { intake_.wake(); }),
      delivery_(site.settings["uplinks"],
                {.agent_id = site.agent_id,
                 .counters = counters_,
                 .on_command = [this](const auto& command) { commands_.offer(command); }}) {}

void Agent::run(const std::stop_token& stop) {
  try {
    start();
    service_.ready();
    work(stop);
  } catch (...) {
    mailbox_.close();
    throw;
  }
  mailbox_.close();
  shutDown();
}

void Agent::start() {
  store_ = std::make_unique<store::Store>(
      store::Store::Options{
          {site_->data_dir}, site_->agent_id, delivery_.uplinkNames(), site_->store},
      counters_);
  {
    // A store that waits for room on the disk may be damaged, or half made.
    store::HistoryReader history =
        store_->isOpen() ? store::HistoryReader(store_->address()) : store::HistoryReader();
    for (const std::string& warning : durable_.recover(history, currentUtc())) {
      log::warning("{}", warning);
    }
  }
  ahead_at_start_ = pipeline().calendar().ahead();
  moveTimeline(ahead_at_start_);
  started_ = currentTime();
  if (!isSetClock(currentUtc())) {
    log::warning("the wall clock is not set: messages are marked, and corrected if it is in time");
  }

  writer_ = std::make_unique<store::Writer>(*store_, counters_);
  takeUpSite();
  pipeline().start(started_);
  pipeline().allowWorkers();
  joinSiteTier();
  handOver();
  publishStatus();
  delivery_.start(*writer_);
  log::info("agent {} started (version {}, run {})", site_->agent_id, kVersion, run_id_);
  if (site_->readers.size() == 0 && !inlet_)
    log::warning("the site has no [readers], so nothing will be read");
  intake_.start(ahead_at_start_);
}

void Agent::takeUpSite() {
  tables_.emplace(*site_, pipeline(), counters_).start();
  for (Observer* observer : observers_) observer->onSetUp(*site_, pipeline());
}

void Agent::joinSiteTier() {
  std::vector<Setting> uplinks = tier::uplinksToSiteServers(*site_);
  beacons_.remove_if([&](const tier::Beacon& beacon) {
    return 0 == std::erase_if(uplinks, [&](const Setting& uplink) {
             return uplink.name() == beacon.uplink().name() &&
                    uplink.saysTheSameAs(beacon.uplink());
           });
  });
  for (const Setting& uplink : uplinks) beacons_.emplace_back(*site_, uplink, *writer_, counters_);

  const Setting gateways = site_->settings["gateways"];
  if (!gateways || (inlet_ && inlet_->table().saysTheSameAs(gateways))) return;
  inlet_.emplace(
      tier::GatewaySettings::from(*site_), pipeline(), counters_,
      [this](std::string_view line) { onProblem(line); }, [this] { intake_.wake(); });
}

void Agent::work(const std::stop_token& stop) {
  Time next_status = currentTime() + kStatusInterval;
  std::uint64_t health_changes = 0;
  std::size_t connected = 0;
  HeapTrimmer trimmer;
  while (!stop.stop_requested()) {
    intake_.poll(inlet_ ? currentTime() + kLagInterval : pipeline().nextDeadline(), stop);
    if (tables_) tables_->applyChanges();
    for (Message& ack : commands_.applyWaiting(pipeline())) durable_.add(std::move(ack));
    handOver();
    mailbox_.serve();
    service_.ping();
    const bool due = currentTime() >= next_status;
    if (due) {
      next_status = currentTime() + kStatusInterval;
      trimmer.note(counters_["pipeline.reads"].total());
    }
    const std::size_t were_connected = std::exchange(connected, delivery_.connectedUplinks());
    if (due || connected != were_connected || health_changes != intake_.healthChanges()) {
      health_changes = intake_.healthChanges();
      publishStatus();
    }
  }
}

void Agent::shutDown() {
  service_.stopping();
  // While the readers are still connected, so that no lamp stays lit.
  pipeline().switchOutputsOff();
  intake_.stop();
  pipeline().stop(inlet_ ? pipeline().now() : currentTime());
  handOver(durable_.takeLastBatch());
  publishStatus();
  log::info("stopping: {} reads gave {} EPCIS events and {} alerts",
            counters_["pipeline.reads"].total(), counters_["pipeline.epcis_events"].total(),
            counters_["pipeline.alerts"].total());
}

void Agent::onReads(std::span<const Read> reads) {
  for (Observer* observer : observers_) observer->onReads(reads);
  pipeline().onReads(reads);
}

void Agent::onObservation(const Observation& observation) {
  const auto* clock = std::get_if<ClockChange>(&observation);
  if (inlet_ && clock != nullptr) {
    // Only its gateways move a site server's present.
    return pipeline().onObservation(ClockChange{kLongAgo, clock->what, clock->step});
  }
  pipeline().onObservation(observation);
}

void Agent::advanceTo(Time now) {
  if (inlet_) return inlet_->advanceTo(now);
  pipeline().advanceTo(now);
}

void Agent::onProgress(ReaderId reader, Time progress) { pipeline().onProgress(reader, progress); }

void Agent::onMessage(Time time, Message message) {
  for (Observer* observer : observers_) observer->onMessage(time, message);
  if (!delivery_.hasUplinks() || !message.fault.empty())
    printer_.onMessage(time, std::move(message));
}

void Agent::onOutput(Time time, const OutputChange& change) {
  intake_.setOutput(change.port, change.level);
  for (Observer* observer : observers_) observer->onOutput(time, change);
  if (!delivery_.hasUplinks()) printer_.onOutput(time, change);
}

void Agent::handOver(store::Batch batch) {
  if (!delivery_.hasUplinks()) {
    flushLines();
    batch.messages.clear();
  }
  writer_->submit(std::move(batch));
  for (tier::Beacon& beacon : beacons_) {
    beacon.note(
        {run_id_, pipeline().forwardSequence(), pipeline().calendar().toUtc(pipeline().now())},
        inlet_ ? inlet_->health() : intake_.health());
  }
}

Json Agent::currentStatus() {
  return statusJson({*site_, run_id_, started_, ahead_at_start_, reload_error_, pipeline(), intake_,
                     delivery_, writer_->health(), counters_, inlet_ ? &*inlet_ : nullptr});
}

void Agent::publishStatus() {
  const Json status = currentStatus();
  service_.setStatus(statusLine(status));
  if (!delivery_.hasUplinks()) return;
  if (std::string text = dumpJson(status); text != last_status_) {
    last_status_ = text;
    delivery_.setStatus(std::move(text));
  }
}

}  // namespace edge
