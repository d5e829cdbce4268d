#include "rules/operators/aggregator.h"

#include <algorithm>

#include "rules/limits.h"

namespace edge::rules {

namespace {

/// An argument is not evaluated for a row that its FILTER leaves out, where it might be a fault.
Expressions argumentsOf(const plan::Grouping& grouping) {
  Expressions arguments;
  for (const plan::Aggregate& aggregate : grouping.aggregates) {
    if (aggregate.countsRows()) continue;
    if (aggregate.filter && aggregate.argument.op != Expression::Op::kField &&
        !aggregate.argument.isConstant()) {
      arguments.push_back(
          {.op = Expression::Op::kCase, .operands = {*aggregate.filter, aggregate.argument, {}}});
    } else {
      arguments.push_back(aggregate.argument);
    }
  }
  return arguments;
}

}  // namespace

Aggregator::Aggregator(const plan::Grouping& grouping, Removal removal, bool saves_latest,
                       Budget& budget)
    : grouping_(grouping),
      removal_(removal),
      budget_(budget),
      key_(grouping.keys),
      argument_expressions_(argumentsOf(grouping)),
      argument_maker_(argument_expressions_),
      results_(grouping.aggregates.size()),
      result_row_{.fields = results_} {
  Value* result = results_.data();
  for (const plan::Aggregate& aggregate : grouping.aggregates) {
    if (aggregate.countsRows()) {
      row_counts_.push_back(result++);
      continue;
    }
    placed_.push_back(
        {aggregate, accumulatorTypeOf(aggregate.shape, removal), room_needed_, result++});
    room_needed_ += placed_.back().type.size;
  }
  for (Slot slot = 0; saves_latest && slot <= kMostSources; ++slot) {
    if (within(only(slot), grouping.latest)) latest_slots_.push_back(slot);
  }
  swapped_.resize(latest_slots_.size());
  weight_varies_ = !latest_slots_.empty() || std::ranges::any_of(grouping.aggregates, [](auto& it) {
    return it.shape.grows();
  });
}

void Aggregator::open(Totals& totals, void* room) {
  totals.accumulators = static_cast<char*>(room);
  for (const Placed& placed : placed_) {
    placed.type.make(totals.accumulators + placed.offset, placed.aggregate.shape, removal_);
  }
  if (latest_slots_.empty()) return;
  totals.latest = std::make_unique<std::optional<OwnedEvent>[]>(latest_slots_.size());
}

void Aggregator::close(Totals& totals) {
  for (const Placed& placed : placed_) std::destroy_at(&placed.in(totals));
  budget_.used -= totals.weight;
}

Aggregator::Taken Aggregator::add(Totals& totals, Frame& frame, std::uint64_t serial) {
  Taken taken = 0;
  Taken bit = 1;
  arguments_ = argument_maker_(frame);
  const Value* argument = arguments_.data();
  for (const Placed& placed : placed_) {
    if (isFor(placed.aggregate, frame) && accumulate(placed.aggregate, placed.in(totals), *argument,
                                                     {serial, frame.origin.end}, frame)) {
      taken |= bit;
    }
    bit <<= 1;
    ++argument;
  }
  ++totals.rows;
  totals.origin.end = frame.origin.end;
  totals.origin.place = frame.origin.place;
  if (weight_varies_) {
    saveLatest(totals, frame);
    reweigh(totals);
  }
  return taken;
}

void Aggregator::remove(Totals& totals, std::span<const Value> arguments, Taken taken,
                        std::uint64_t serial) {
  const Value* argument = arguments.data();
  for (const Placed& placed : placed_) {
    if ((taken & 1) != 0) placed.in(totals).remove(*argument, {serial});
    taken >>= 1;
    ++argument;
  }
  --totals.rows;
  if (weight_varies_) reweigh(totals);
}

void Aggregator::saveLatest(Totals& totals, const Frame& frame) const {
  for (std::size_t position = 0; position < latest_slots_.size(); ++position) {
    const Event* row = frame.rows[latest_slots_[position]];
    std::optional<OwnedEvent>& saved = totals.latest[position];
    if (row == &absentRow()) {
      saved.reset();
    } else {
      (saved ? *saved : saved.emplace()).assign(*row);
    }
  }
}

void Aggregator::reweigh(Totals& totals) {
  std::size_t weight = 0;
  for (const Placed& placed : placed_) weight += placed.in(totals).weight();
  for (const auto& saved : std::span(totals.latest.get(), latest_slots_.size())) {
    weight += sizeof saved + 2 * kBlockOverhead;
    if (saved) weight += saved->fields.size() * sizeof(Value) + weightOf(saved->fields);
  }
  budget_.used += weight - std::exchange(totals.weight, weight);
}

void Aggregator::report(Totals& totals, std::span<const Value> key, Time until, Frame& frame,
                        Stage& next) {
  const Origin origin = frame.origin;
  const std::span<const Value> outer_key = frame.key;
  for (std::size_t position = 0; position < swapped_.size(); ++position) {
    auto& [view, displaced] = swapped_[position];
    const std::optional<OwnedEvent>& saved = totals.latest[position];
    if (saved) view = saved->view();
    displaced = std::exchange(frame.rows[latest_slots_[position]], saved ? &view : &absentRow());
  }
  reportInPlace(totals, key, until, frame, next);
  for (std::size_t position = 0; position < swapped_.size(); ++position) {
    frame.rows[latest_slots_[position]] = swapped_[position].second;
  }
  frame.origin = origin;
  frame.key = outer_key;
}

void Aggregator::reportInPlace(Totals& totals, std::span<const Value> key, Time until, Frame& frame,
                               Stage& next) {
  for (const Placed& placed : placed_)
    *placed.result = resultOf(placed.aggregate, placed.in(totals), frame, until);
  for (Value* count : row_counts_) *count = Value::ofInteger(totals.rows);
  if (!results_.empty()) frame.rows[grouping_.slot] = &result_row_;
  frame.origin = totals.origin;
  frame.key = key;
  next.onRow(frame);
}

void Aggregator::save(const Totals& totals, StateWriter& out) const {
  out(totals.rows, totals.origin.place, totals.origin.uncertain);
  out.time(totals.origin.start);
  out.time(totals.origin.end);
  for (const Placed& placed : placed_) placed.in(totals).save(out);
  for (const auto& latest : std::span(totals.latest.get(), latest_slots_.size())) {
    out(latest.has_value());
    if (latest) out.event(latest->view());
  }
}

void Aggregator::restore(Totals& totals, StateReader& in) {
  in(totals.rows);
  totals.origin.place = in.place();
  in(totals.origin.uncertain);
  totals.origin.start = in.time();
  totals.origin.end = in.time();
  for (const Placed& placed : placed_) placed.in(totals).restore(in);
  for (auto& latest : std::span(totals.latest.get(), latest_slots_.size())) {
    if (in.next<bool>()) latest = OwnedEvent::copyOf(in.event());
  }
  if (weight_varies_) reweigh(totals);
}

}  // namespace edge::rules
