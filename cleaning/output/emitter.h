#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cleaning/layout/place_names.h"
#include "cleaning/output/findings.h"
#include "cleaning/sensors/sample.h"
#include "cleaning/silence_timers.h"
#include "core/archive.h"
#include "core/event.h"

namespace edge::cleaning {

/// Why a portal decided as it did about one tag.
struct Evidence {
  struct Point {
    Time time;
    std::optional<float> dbm;
    std::optional<Side> side;
  };

  Epc epc;
  PlaceId portal{};
  std::string_view verdict;
  /// Empty for a stray.
  std::string_view load_id;
  std::uint32_t reads = 0;
  Time start;
  Time end;
  std::vector<Point> trace;
};

/// What each sample says of its sensor. Empty text is NULL.
struct SensorLabels {
  std::string name;
  PlaceId zone = PlaceId::kNowhere;
  std::string unit;
  std::string device_id;
};

/// Turns findings into events of the built-in streams, stamped with the present.
class Emitter final : public MovementSink {
 public:
  Emitter(const PlaceNames& names, const SilenceTimers& clock, EventSink& sink, std::string run_id);

  void onMovement(Movement movement) override;
  void emit(const Load& load);
  void emit(const Evidence& evidence);
  void emitSighting(const Epc& epc, PlaceId portal, Time start, Time end);
  void emit(const SensorLabels& sensor, const SensorSample& sample, bool uncertain);
  void emitHealth(std::string_view source, std::string_view state, std::string_view reason);

  std::string newLoadId();
  /// A cleaner that takes over within one run goes on with its load ids.
  void save(ArchiveWriter& archive) const { archive(run_id_, load_count_); }
  void restore(ArchiveReader& archive);

  void wantEvidence(bool wanted) { wants_evidence_ = wanted; }
  bool wantsEvidence() const { return wants_evidence_; }

 private:
  void emit(Arrival& arrival);
  void emit(Departure& departure);
  void emit(Pass& pass);
  void send(StreamId stream, PlaceId place, Time start, Time end, bool uncertain,
            std::span<const Value> fields);
  Value nameOf(PlaceId place) const { return names_.nameOf(place); }

  const PlaceNames& names_;
  const SilenceTimers& clock_;
  EventSink& sink_;
  std::string run_id_;
  std::uint64_t load_count_ = 0;
  bool wants_evidence_ = false;
};

}  // namespace edge::cleaning
