#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/epc/epc.h"
#include "core/event.h"
#include "core/ids.h"
#include "core/table_change.h"
#include "core/time.h"
#include "core/value.h"

namespace edge {

/// One raw tag read: the hot path's only type, and one cache line.
struct Read {
  Time time;
  Epc epc;
  /// The chip's serial number as hex text, or NULL.
  Value tid;
  ReaderId reader{};
  std::uint16_t antenna = 0;
  /// In hundredths of a dBm.
  std::optional<std::int16_t> centi_dbm;
  /// In hundredths of a degree.
  std::optional<std::uint16_t> centi_degrees;
  std::optional<std::uint16_t> pc;
  /// Zero when unknown.
  std::uint32_t frequency_khz = 0;
  /// How many sightings the reader merged into this one; zero when it does not say.
  std::uint16_t count = 0;
};
static_assert(sizeof(Read) <= 64);

/// A GPI or discrete input changed.
struct Input {
  Time time;
  ReaderId reader{};
  std::uint16_t port = 0;
  bool state = false;
};

/// One raw sensor value.
struct Reading {
  Time time;
  std::string sensor;
  double value = 0;
};

/// A reader ("dock"), an antenna ("dock:3") or a sensor changed state.
struct Health {
  static constexpr const char* kUp = "up";
  /// The one state in which the source is taken to be blind.
  static constexpr const char* kDown = "down";

  Time time;
  std::string source;
  std::string state;
  std::string reason;
};

/// The agent started or stopped, or the wall clock jumped by `step`.
struct ClockChange {
  enum class What { kStart, kStop, kStep };

  Time time;
  What what = What::kStart;
  Duration step{};
};

/// An event of a declared stream, as a device gave it. It goes by names, as a driver outlasts a
/// reload of the rules; the pipeline converts each value to its field's type.
struct NamedEvent {
  Time time;
  std::string stream;
  std::vector<Member> fields;
};

/// Any input of the pipeline other than a read. An OwnedEvent goes straight to the rules.
using Observation =
    std::variant<Input, Reading, Health, ClockChange, TableChange, NamedEvent, OwnedEvent>;

inline Time timeOf(const Observation& observation) {
  return std::visit([](const auto& any) { return any.time; }, observation);
}

/// What one reader delivered at one moment. Its times are already on the agent's timeline, none
/// after `received`, in any order.
struct Report {
  ReaderId reader{};
  Time received;
  /// The reader is known to have been listening, and to have told all it heard, up to here. It
  /// trails `received` while a backlog is being delivered.
  Time progress = kLongAgo;
  std::vector<Read> reads;
  std::vector<Observation> others;
};

}  // namespace edge
