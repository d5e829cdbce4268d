#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cleaning/output/emitter.h"
#include "cleaning/sensors/sensor.h"
#include "core/counters.h"
#include "core/observation.h"

namespace edge::cleaning {

/// All of a site's sensors, declared or not: gives their samples and their `health`.
class Sensors {
 public:
  /// Undeclared sensors past these limits still give samples, but no history is kept of them.
  static constexpr std::size_t kMostUndeclared = 10'000;
  static constexpr std::size_t kLongestName = 256;

  /// Reads `[sensors]`, and the units under `[readers.NAME.sensors]`. Throws Error.
  Sensors(const Setting& site, const Layout& layout, const SilenceTimers& clock, Emitter& emitter,
          Counters& counters);

  void onReading(const Reading& reading);
  void onHealth(const Health& health);
  /// True while a sensor is reported down.
  bool isImpaired() const { return down_count_ != 0; }

  Time nextDeadline() const { return deadlines_.empty() ? kNever : deadlines_.begin()->first; }
  /// To be called when the clock has come to nextDeadline().
  void onDeadline();

  /// Silence counts from `time`, also for the declared sensors that have yet to be heard.
  void start(Time time);
  /// Gives what is held. The silence that follows says nothing about the sensors.
  void stop();

  // sensors_state.cpp
  void save(ArchiveWriter& archive) const;
  void restore(ArchiveReader& archive);
  void recall(const std::string& name, const SensorSample& sample);
  /// The agent was not running for this long.
  void skip(Duration downtime);

 private:
  struct Entry {
    Sensor sensor;
    SensorLabels labels;
    Time due = kNever;
    /// As last reported in `health`.
    std::string_view state = Health::kUp;
    bool down = false;
  };

  std::size_t add(const std::string& name, SensorSpec spec);
  /// None for an undeclared sensor past the limits.
  std::optional<std::size_t> findOrAdd(const std::string& name);
  static std::string_view stateOf(const Sensor& sensor);
  void report(std::size_t index, const Sensor::Outcome& outcome);
  void reportHealth(Entry& entry);
  void schedule(std::size_t index);

  const SilenceTimers& clock_;
  Emitter& emitter_;
  std::deque<Entry> entries_;
  std::map<std::string, std::size_t> by_name_;
  std::set<std::pair<Time, std::size_t>> deadlines_;
  std::size_t declared_count_ = 0;
  std::size_t down_count_ = 0;

  /// By Quality.
  std::vector<Counter*> samples_;
  Counter& within_deadband_;
  Counter& duplicates_;
};

}  // namespace edge::cleaning
