#pragma once

#include <memory>
#include <vector>

#include "rules/expression/row_maker.h"
#include "rules/operators/stage.h"
#include "rules/plan/plan.h"
#include "rules/state/accumulator.h"

namespace edge::rules {

/// What one group has gathered.
struct Totals : Keyed {
  /// One after another, in room that lies behind the group.
  char* accumulators = nullptr;
  std::int64_t rows = 0;
  Origin origin;
  /// For each slot of Grouping::latest; none for one that was absent.
  std::unique_ptr<std::optional<OwnedEvent>[]> latest;
  /// What its budget has been charged for all this.
  std::size_t weight = 0;
};

/// Whether the frame's row passes the aggregate's FILTER.
inline bool isFor(const plan::Aggregate& aggregate, Frame& frame) {
  return !aggregate.filter || isTrue(evaluate(*aggregate.filter, frame));
}

/// False when the aggregate skips the value, or it is out of range, which is a fault.
inline bool accumulate(const plan::Aggregate& aggregate, Accumulator& accumulator,
                       const Value& value, Stamp stamp, Frame& frame) {
  if (value.isNull() && !aggregate.shape.keepsNull()) return false;
  try {
    accumulator.add(value, stamp);
    return true;
  } catch (const Error& error) {
    frame.faults.onFault(aggregate.argument.where, error.what());
    return false;
  }
}

/// NULL, and a fault, when it is out of range.
inline Value resultOf(const plan::Aggregate& aggregate, const Accumulator& accumulator,
                      Frame& frame, Time until) {
  try {
    return accumulator.result(until);
  } catch (const Error& error) {
    frame.faults.onFault(aggregate.argument.where, error.what());
    return {};
  }
}

/// Computes a Grouping's aggregates for groups that its owner keeps.
class Aggregator {
 public:
  /// Which aggregates took a row, a bit each.
  using Taken = std::uint32_t;

  /// `saves_latest` is for groups that are reported after their last row has left the frame.
  Aggregator(const plan::Grouping& grouping, Removal removal, bool saves_latest, Budget& budget);

  Key keyOf(Frame& frame) { return Key(key_(frame)); }

  /// `room` has roomNeeded() bytes. Whatever is opened must be closed.
  std::size_t roomNeeded() const { return room_needed_; }
  void open(Totals& totals, void* room);
  void close(Totals& totals);

  Taken add(Totals& totals, Frame& frame, std::uint64_t serial);
  /// Those of the last add().
  std::span<const Value> arguments() const { return arguments_; }
  std::size_t argumentCount() const { return placed_.size(); }
  void remove(Totals& totals, std::span<const Value> arguments, Taken taken, std::uint64_t serial);

  /// Gives `next` the group's row, with its latest rows, and leaves the frame as it was.
  void report(Totals& totals, std::span<const Value> key, Time until, Frame& frame, Stage& next);
  /// The same, when the frame has the group's latest row and nothing needs it afterwards.
  void reportInPlace(Totals& totals, std::span<const Value> key, Time until, Frame& frame,
                     Stage& next);

  void save(const Totals& totals, StateWriter& out) const;
  /// For totals that were just opened.
  void restore(Totals& totals, StateReader& in);

 private:
  struct Placed {
    const plan::Aggregate& aggregate;
    AccumulatorType type;
    std::size_t offset;
    Value* result;

    Accumulator& in(const Totals& totals) const {
      return *std::launder(reinterpret_cast<Accumulator*>(totals.accumulators + offset));
    }
  };

  void saveLatest(Totals& totals, const Frame& frame) const;
  void reweigh(Totals& totals);

  const plan::Grouping& grouping_;
  std::vector<Placed> placed_;
  std::size_t room_needed_ = 0;
  Removal removal_;
  Budget& budget_;
  RowMaker key_;
  std::vector<Slot> latest_slots_;
  bool weight_varies_;
  Expressions argument_expressions_;
  RowMaker argument_maker_;
  std::span<const Value> arguments_;
  /// The results that are COUNT(*).
  std::vector<Value*> row_counts_;
  std::vector<Value> results_;
  Event result_row_;
  /// By position in `latest_slots_`: a view of the saved row, and what the frame had instead.
  std::vector<std::pair<Event, const Event*>> swapped_;
};

}  // namespace edge::rules
