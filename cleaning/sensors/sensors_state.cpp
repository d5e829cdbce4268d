// The part of Sensors that carries it over a restart.

#include "cleaning/sensors/sensors.h"

namespace edge::cleaning {

void Sensors::save(ArchiveWriter& archive) const {
  archive(entries_.size());
  for (const Entry& entry : entries_) archive(entry.labels.name, entry.sensor);
}

void Sensors::restore(ArchiveReader& archive) {
  for (std::size_t left = archive.count(); left > 0; --left) {
    const auto name = archive.next<std::string>();
    Sensor saved({});
    ArchiveReader again = archive;
    archive(saved);
    // One that was declared, never heard and then removed must not live on as an undeclared one.
    if (!saved.wasEverHeard() && !by_name_.contains(name)) continue;
    if (const auto index = findOrAdd(name)) {
      Entry& entry = entries_[*index];
      again(entry.sensor);
      entry.state = stateOf(entry.sensor);
    }
  }
}

void Sensors::recall(const std::string& name, const SensorSample& sample) {
  const auto index = findOrAdd(name);
  if (!index) return;
  Entry& entry = entries_[*index];
  entry.sensor.recall(sample);
  entry.state = stateOf(entry.sensor);
}

void Sensors::skip(Duration downtime) {
  for (Entry& entry : entries_) entry.sensor.skip(downtime);
}

}  // namespace edge::cleaning
