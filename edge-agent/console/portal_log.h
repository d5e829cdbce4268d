#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/event.h"
#include "edge-agent/console/read_log.h"
#include "edge-agent/console/recent.h"

namespace edge::console {

/// An event of the `load` stream. It shares that event's lists.
struct LoadRecord {
  explicit LoadRecord(const Event& event);
  std::size_t bytes() const;

  Value id;
  Value portal;
  Value direction;
  Value epcs;
  Value inferred_epcs;
  Value confidence;
  bool partial;
  bool uncertain;
  Time start;
  Time end;
};

/// An event of the `pass` stream.
struct PassRecord {
  explicit PassRecord(const Event& event);
  static std::size_t bytes() { return sizeof(PassRecord) + 64; }

  Epc epc;
  Value direction;
  Value load_id;
  Value confidence;
  Time crossing;
};

/// An event of the `evidence` stream, with the reads that it rests on.
struct VerdictRecord {
  /// Looks the tag up in `reads`. If they are gone from there, it keeps the event's own outline.
  VerdictRecord(std::uint64_t serial, const Event& event, const ReadLog& reads);
  std::size_t bytes() const;

  std::uint64_t id;
  Epc epc;
  Value portal;
  Value verdict;
  Value load_id;
  std::int64_t read_count;
  Time start;
  Time end;
  Time decided;
  /// In order of time, and from the antennas of every portal.
  std::vector<Echo> echoes;
  /// The lists `offsets`, `rssi` and `sides`, when there are no echoes.
  std::vector<Value> outline;
};

struct TriggerChange {
  static std::size_t bytes() { return sizeof(TriggerChange); }

  Time time;
  bool blocked = false;
};

/// What one portal has lately decided. Each list has a budget of its own, so that a flood of strays
/// cannot push out the evidence for a load.
struct PortalLog {
  void setBudget(std::size_t bytes);

  /// Such as "dock:1", or empty.
  std::string trigger;
  bool trigger_state = true;
  bool is_bench = false;

  Recent<LoadRecord> loads;
  Recent<PassRecord> passes;
  Recent<VerdictRecord> counted;
  Recent<VerdictRecord> left_out;
  Recent<TriggerChange> trigger_changes;
};

/// The items of a list, and none for NULL.
std::span<const Value> itemsOf(const Value& list);

}  // namespace edge::console
