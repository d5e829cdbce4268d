#include "cleaning/sensors/sensors.h"

#include <utility>

namespace edge::cleaning {

Sensors::Sensors(const Setting& site, const Layout& layout, const SilenceTimers& clock,
                 Emitter& emitter, Counters& counters)
    : clock_(clock),
      emitter_(emitter),
      within_deadband_(counters["sensors.dropped.deadband"]),
      duplicates_(counters["sensors.dropped.duplicate"]) {
  for (const std::string_view quality : kQualityNames) {
    samples_.push_back(&counters["sensors.samples." + std::string(quality)]);
  }
  for (auto& [name, spec] : readSensorSpecs(site, layout)) add(name, std::move(spec));
  declared_count_ = entries_.size();
}

std::size_t Sensors::add(const std::string& name, SensorSpec spec) {
  SensorLabels labels{name, spec.zone, spec.unit, spec.device_id};
  entries_.push_back({Sensor(std::move(spec)), std::move(labels)});
  return by_name_[name] = entries_.size() - 1;
}

std::optional<std::size_t> Sensors::findOrAdd(const std::string& name) {
  if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
  if (entries_.size() - declared_count_ == kMostUndeclared || name.size() > kLongestName) {
    return std::nullopt;
  }
  return add(name, {});
}

void Sensors::onReading(const Reading& reading) {
  const Measurement measurement{reading.time, reading.value};
  const auto index = findOrAdd(reading.sensor);
  if (!index) {
    samples_[indexOf(Quality::kUnchecked)]->add();
    emitter_.emit({reading.sensor}, {reading.time, Quality::kUnchecked, reading.value}, false);
    return;
  }
  report(*index, entries_[*index].sensor.onReading(measurement, clock_.now()));
}

void Sensors::onHealth(const Health& health) {
  const auto found = by_name_.find(health.source);
  if (found == by_name_.end()) return;
  Entry& entry = entries_[found->second];
  down_count_ -= entry.down ? 1 : 0;
  entry.down = health.state == Health::kDown;
  down_count_ += entry.down ? 1 : 0;
}

void Sensors::onDeadline() {
  const std::size_t index = deadlines_.begin()->second;
  report(index, entries_[index].sensor.onDeadline(clock_.now()));
}

void Sensors::start(Time time) {
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    entries_[index].sensor.listenFrom(time);
    schedule(index);
  }
}

void Sensors::stop() {
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    report(index, entries_[index].sensor.stopListening());
  }
}

void Sensors::report(std::size_t index, const Sensor::Outcome& outcome) {
  schedule(index);
  Entry& entry = entries_[index];
  within_deadband_.add(static_cast<std::uint64_t>(outcome.within_deadband));
  if (outcome.duplicate) duplicates_.add();
  reportHealth(entry);
  for (const SensorSample& sample : outcome.samples) {
    samples_[indexOf(sample.quality)]->add();
    const bool of_silence = sample.quality == Quality::kStale || sample.quality == Quality::kFilled;
    emitter_.emit(entry.labels, sample, sample.unsettled || (of_silence && entry.down));
  }
}

std::string_view Sensors::stateOf(const Sensor& sensor) {
  if (sensor.isStale()) return nameOf(Quality::kStale);
  return sensor.isStuck() ? nameOf(Quality::kStuck) : Health::kUp;
}

void Sensors::reportHealth(Entry& entry) {
  const std::string_view state = stateOf(entry.sensor);
  std::string_view reason;
  if (entry.sensor.isStale()) {
    reason = entry.sensor.wasEverHeard() ? "its readings have stopped" : "it has given no reading";
  } else if (entry.sensor.isStuck()) {
    reason = "its value no longer changes";
  }
  if (std::exchange(entry.state, state) != state) {
    emitter_.emitHealth(entry.labels.name, state, reason);
  }
}

void Sensors::schedule(std::size_t index) {
  Entry& entry = entries_[index];
  deadlines_.erase({entry.due, index});
  entry.due = entry.sensor.nextDeadline();
  if (entry.due != kNever) deadlines_.emplace(entry.due, index);
}

}  // namespace edge::cleaning
