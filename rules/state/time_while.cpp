#include <algorithm>

#include "rules/state/accumulator.h"
#include "rules/state/queue.h"

namespace edge::rules {
namespace {

/// CUMULATIVE_TIME and CONSECUTIVE_TIME. Each row's truth lasts until the next row.
class TimeWhile final : public Accumulator {
 public:
  TimeWhile(AggregateShape shape, Removal removal) : kind_(shape.kind), removal_(removal) {}

  void add(const Value& truth, Stamp stamp) override {
    Reading reading{stamp.end, {}, truth.boolean()};
    if (!readings_.empty()) {
      const Reading& newest = readings_.back();
      reading.from = std::max(reading.from, newest.from);
      reading.held_before = heldBy(reading.from);
    }
    if (readings_.empty() || !readings_.back().holds) run_start_ = reading.from;
    if (removal_ == Removal::kNever && readings_.size() == 2) readings_.popBack();
    readings_.pushBack(reading);
  }

  void remove(const Value& /*truth*/, Stamp /*stamp*/) override { readings_.popFront(); }

  Value result(Time until) const override {
    if (readings_.empty()) return Value::ofDuration(0us);
    const Reading& oldest = readings_.front();
    until = std::max(until, readings_.back().from);
    if (kind_ == AggregateKind::kCumulativeTime) {
      return Value::ofDuration(heldBy(until) - oldest.held_before);
    }
    if (!readings_.back().holds) return Value::ofDuration(0us);
    return Value::ofDuration(until - std::max(run_start_, oldest.from));
  }

  std::size_t weight() const override { return 2 * readings_.size() * sizeof(Reading); }

  void save(ArchiveWriter& out) const override { out(run_start_, readings_.items()); }
  void restore(ArchiveReader& in) override {
    in(run_start_);
    for (std::size_t left = in.count(); left > 0; --left) readings_.pushBack(in.next<Reading>());
  }

 private:
  struct Reading {
    Time from;
    /// A running total, of which only differences mean anything.
    Duration held_before{};
    bool holds = false;

    static void archive(auto& self, auto& archive) {
      archive(self.from, self.held_before, self.holds);
    }
  };

  Duration heldBy(Time time) const {
    const Reading& newest = readings_.back();
    return newest.held_before + (newest.holds ? time - newest.from : 0us);
  }

  AggregateKind kind_;
  Removal removal_;
  Queue<Reading> readings_;
  Time run_start_;
};

}  // namespace

AccumulatorType timeWhileType() { return AccumulatorType::of<TimeWhile>(); }

}  // namespace edge::rules
