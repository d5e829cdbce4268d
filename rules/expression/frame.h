#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/calendar.h"
#include "core/error.h"
#include "core/event.h"

namespace edge::rules {

/// The number of a stream, table, list or computed row within one SELECT.
using Slot = std::uint8_t;
/// A set of slots, one bit each.
using Slots = std::uint64_t;

constexpr Slots only(std::size_t slot) { return Slots{1} << slot; }
constexpr bool within(Slots some, Slots all) { return (some & ~all) == 0; }

/// Stands in a slot that an outer join or an optional step left empty. All of it reads as NULL.
const Event& absentRow();

class FaultSink {
 public:
  virtual ~FaultSink() = default;
  virtual void onFault(const Location& where, std::string_view what) = 0;
};

struct Frame;

/// A value that takes state to compute: a subquery, or an aggregate of a repeated step.
class Nested {
 public:
  virtual ~Nested() = default;
  virtual Value evaluate(Frame& frame) = 0;
};

/// What a row inherits from the events behind it.
struct Origin {
  Time start;
  Time end;
  PlaceId place = PlaceId::kNowhere;
  bool uncertain = false;

  static Origin of(const Event& event) {
    return {event.start, event.end, event.place, event.uncertain};
  }
};

/// The row that one SELECT is working on. Operators fill its slots, and expressions read them.
struct Frame {
  /// Only an alarm is shown the rows that expiry causes.
  enum class Cause { kEvent, kExpiry, kEmptied };

  Frame(std::size_t slots, const Time& present, const Calendar& site_calendar, FaultSink& sink)
      : rows(slots, &absentRow()), now(present), calendar(site_calendar), faults(sink) {}

  std::vector<const Event*> rows;
  Origin origin;
  /// The values of GROUP BY, or of a pattern's BY.
  std::span<const Value> key;
  Cause cause = Cause::kEvent;
  /// A subquery has its answer, and needs no more rows.
  bool halted = false;

  const Time& now;
  const Calendar& calendar;
  FaultSink& faults;
  std::vector<Nested*> nested;
};

}  // namespace edge::rules
