#pragma once

#include <span>
#include <vector>

#include "core/ids.h"
#include "core/time.h"
#include "core/value.h"

namespace edge {

/// One event of any stream, as rules see it. It borrows its fields, so whoever is handed one
/// copies what it wants to keep.
struct Event {
  StreamId stream{};
  /// The zone or portal where it happened, which is the default read point.
  PlaceId place = PlaceId::kNowhere;
  /// Concluded from a silence during which something was not listening.
  bool uncertain = false;
  /// When it became known. Streams are ordered by this.
  Time time;
  /// When it happened. For a raw event both equal `time`, unless it came late.
  Time start;
  Time end;
  /// In the order of the stream's Schema.
  std::span<const Value> fields;
};

/// An Event with fields of its own.
struct OwnedEvent {
  StreamId stream{};
  PlaceId place = PlaceId::kNowhere;
  bool uncertain = false;
  Time time;
  Time start;
  Time end;
  std::vector<Value> fields;

  static OwnedEvent copyOf(const Event& event) {
    OwnedEvent copy;
    copy.assign(event);
    return copy;
  }
  /// Reuses the room that it has.
  void assign(const Event& event) {
    stream = event.stream;
    place = event.place;
    uncertain = event.uncertain;
    time = event.time;
    start = event.start;
    end = event.end;
    fields.assign(event.fields.begin(), event.fields.end());
  }
  Event view() const { return {stream, place, uncertain, time, start, end, fields}; }
};

class EventSink {
 public:
  virtual ~EventSink() = default;
  virtual void onEvent(const Event& event) = 0;
};

}  // namespace edge
