#include "edge-agent/console/watcher.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/clock.h"
#include "edge-agent/console/fields.h"

namespace edge::console {
namespace {

/// The portals share this evenly.
constexpr std::size_t kPortalBytes = 16 << 20;
/// A sensor that was removed or renamed gives up its chart after this long, if another needs it.
constexpr Duration kSensorSilence = 1h;

}  // namespace

void Watcher::onSetUp(const Site& /*site*/, Pipeline& pipeline) {
  began_ = std::min(began_, currentTime());
  antennas_.setUp(pipeline.cleaner().layout(), pipeline.readers());
  setUpPortals(pipeline);
  for (const StreamId id :
       {stream::kInput, stream::kPass, stream::kLoad, stream::kEvidence, stream::kSample}) {
    pipeline.listen(id, *this);
  }
}

void Watcher::setUpPortals(Pipeline& pipeline) {
  const cleaning::Layout& layout = pipeline.cleaner().layout();
  ByName<PortalLog> before = std::exchange(portals_, {});
  for (const cleaning::PortalSpec& spec : layout.portals()) {
    const std::string& name = layout.places()[indexOf(spec.place)].name;
    PortalLog& log = portals_[name] = std::move(before[name]);
    log.setBudget(kPortalBytes / layout.portals().size());
    log.trigger_state = spec.trigger_state;
    log.is_bench = spec.close_after.has_value();
    log.trigger.clear();
    if (const auto port = spec.trigger) {
      log.trigger = fmt::format("{}:{}", pipeline.readers()[port->reader], port->number);
    }
  }
}

void Watcher::onReads(std::span<const Read> reads) {
  for (const Read& read : reads) {
    read_rate_.add(read.time);
    const AntennaId antenna = antennas_.note(read);
    if (antenna == AntennaId::kNone) continue;
    (antennas_[antenna].portal.empty() ? other_reads_ : portal_reads_).add(read, antenna);
  }
}

void Watcher::onMessage(Time /*time*/, const Message& message) {
  if (!message.fault.empty() || message.type == Message::Type::kAck) return;
  message_rate_.add(currentTime());
  if (message.type == Message::Type::kAlert) alerts_.add({message.body});
}

void Watcher::onEvent(const Event& event) {
  // What the start itself gives is dated just before the set-up.
  began_ = std::min(began_, event.time);
  if (event.stream == stream::kPass) {
    if (PortalLog* portal = portalNamed(event.fields[field::pass::kPortal]))
      portal->passes.add(PassRecord(event));
  } else if (event.stream == stream::kLoad) {
    if (PortalLog* portal = portalNamed(event.fields[field::load::kPortal]))
      portal->loads.add(LoadRecord(event));
  } else if (event.stream == stream::kEvidence) {
    onEvidence(event);
  } else if (event.stream == stream::kInput) {
    onInput(event);
  } else if (event.stream == stream::kSample) {
    onSample(event);
  }
}

void Watcher::recall(const Event& event) {
  if (event.stream == stream::kSample) onSample(event);
  if (event.stream != stream::kLoad) return;
  if (PortalLog* portal = portalNamed(event.fields[field::load::kPortal]))
    portal->loads.addEarlier(LoadRecord(event));
}

PortalLog* Watcher::portalNamed(const Value& name) {
  const auto portal = name.isNull() ? portals_.end() : portals_.find(name.text());
  return portal == portals_.end() ? nullptr : &portal->second;
}

void Watcher::onEvidence(const Event& event) {
  PortalLog* portal = portalNamed(event.fields[field::evidence::kPortal]);
  if (portal == nullptr) return;
  const bool counted = event.fields[field::evidence::kVerdict].text() == "pass";
  (counted ? portal->counted : portal->left_out).add({++verdict_count_, event, portal_reads_});
}

void Watcher::onInput(const Event& event) {
  const std::string port = fmt::format("{}:{}", event.fields[field::input::kReader].text(),
                                       event.fields[field::input::kPort].integer());
  for (auto& [name, portal] : portals_) {
    if (portal.trigger != port) continue;
    const bool blocked = event.fields[field::input::kState].boolean() == portal.trigger_state;
    portal.trigger_changes.add({event.end, blocked});
  }
}

void Watcher::onSample(const Event& event) {
  const std::string_view name = event.fields[field::sample::kSensor].text();
  auto series = sensors_.find(name);
  if (series == sensors_.end()) {
    if (sensors_.size() == kMostSensors && !dropSensorSilentSince(event.end - kSensorSilence))
      return;
    series = sensors_.emplace(name, SensorSeries()).first;
  }
  series->second.add(event);
}

bool Watcher::dropSensorSilentSince(Time time) {
  const auto last_heard = [](const auto& sensor) { return sensor.second.latest().end; };
  const auto quietest = std::ranges::min_element(sensors_, {}, last_heard);
  if (last_heard(*quietest) > time) return false;
  sensors_.erase(quietest);
  return true;
}

std::vector<Echo> Watcher::readsOf(const Epc& epc, Time since) const {
  std::vector<Echo> echoes;
  portal_reads_.find(epc, since, echoes);
  other_reads_.find(epc, since, echoes);
  std::ranges::sort(echoes, {}, &Echo::time);
  return echoes;
}

}  // namespace edge::console
