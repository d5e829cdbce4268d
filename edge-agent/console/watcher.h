#pragma once

#include <map>
#include <string>
#include <vector>

#include "edge-agent/console/antennas.h"
#include "edge-agent/console/portal_log.h"
#include "edge-agent/console/read_log.h"
#include "edge-agent/console/sensor_series.h"
#include "edge-agent/live/control.h"

namespace edge::console {

/// An alert as it was published.
struct AlertRecord {
  std::size_t bytes() const { return sizeof(AlertRecord) + body.size(); }

  std::string body;
};

/// Remembers what the console shows and the pipeline does not keep, all within fixed limits. It
/// has no lock: it belongs to the pipeline's thread, and others reach it inside Control::inspect().
class Watcher final : public Observer, private EventSink {
 public:
  static constexpr std::size_t kMostSensors = 200;

  template <typename Item>
  using ByName = std::map<std::string, Item, std::less<>>;

  void onSetUp(const Site& site, Pipeline& pipeline) override;
  void onReads(std::span<const Read> reads) override;
  void onMessage(Time time, const Message& message) override;

  /// Takes a load or a sample from before all that it has, the latest first.
  void recall(const Event& event);

  /// It has seen the events from this time on.
  Time began() const { return began_; }
  const Antennas& antennas() const { return antennas_; }
  const ByName<PortalLog>& portals() const { return portals_; }
  const ByName<SensorSeries>& sensors() const { return sensors_; }
  const Recent<AlertRecord>& alerts() const { return alerts_; }
  const Rate& readRate() const { return read_rate_; }
  const Rate& messageRate() const { return message_rate_; }

  /// Those of the tag's reads that are still kept, in order of time.
  std::vector<Echo> readsOf(const Epc& epc, Time since) const;

 private:
  void onEvent(const Event& event) override;

  void setUpPortals(Pipeline& pipeline);
  PortalLog* portalNamed(const Value& name);
  void onInput(const Event& event);
  void onEvidence(const Event& event);
  void onSample(const Event& event);
  bool dropSensorSilentSince(Time time);

  Time began_ = kNever;
  Antennas antennas_;
  /// Apart, so that a full rack cannot push out the reads of a load that is yet to be judged.
  ReadLog portal_reads_{1U << 17};
  ReadLog other_reads_{1U << 16};
  ByName<PortalLog> portals_;
  std::uint64_t verdict_count_ = 0;
  ByName<SensorSeries> sensors_;
  Recent<AlertRecord> alerts_{256 << 10};
  Rate read_rate_;
  Rate message_rate_;
};

}  // namespace edge::console
