#include "rules/operators/aggregator.h"

#include <algorithm>

#include "rules/limits.h"

namespace edge::rules {

bool accumulate(const plan::Aggregate& aggregate, Accumulator& accumulator, Frame& frame,
                Stamp stamp, Value& value) {
  const bool is_wanted = !aggregate.filter || isTrue(evaluate(*aggregate.filter, frame));
  value = is_wanted ? evaluate(aggregate.argument, frame) : Value();
  if (value.isNull() && !(is_wanted && aggregate.shape.keepsNull())) return false;
  try {
    accumulator.add(value, stamp);
    return true;
  } catch (const Error& error) {
    frame.faults.onFault(aggregate.argument.where, error.what());
    return false;
  }
}

Value resultOf(const plan::Aggregate& aggregate, const Accumulator& accumulator, Frame& frame,
               Time until) {
  try {
    return accumulator.result(until);
  } catch (const Error& error) {
    frame.faults.onFault(aggregate.argument.where, error.what());
    return {};
  }
}

Aggregator::Aggregator(const plan::Grouping& grouping, Removal removal, bool saves_latest,
                       Budget& budget)
    : grouping_(grouping),
      removal_(removal),
      budget_(budget),
      key_(grouping.keys),
      arguments_(grouping.aggregates.size()),
      results_(grouping.aggregates.size()),
      result_row_{.fields = results_} {
  for (Slot slot = 0; saves_latest && slot <= kMostSources; ++slot) {
    if (within(only(slot), grouping.latest)) latest_slots_.push_back(slot);
  }
  swapped_.resize(latest_slots_.size());
  weight_varies_ = !latest_slots_.empty() || std::ranges::any_of(grouping.aggregates, [](auto& it) {
    return it.shape.grows();
  });
}

void Aggregator::open(Totals& totals) {
  totals.accumulators.reserve(grouping_.aggregates.size());
  for (const plan::Aggregate& aggregate : grouping_.aggregates) {
    totals.accumulators.push_back(makeAccumulator(aggregate.shape, removal_));
  }
  totals.latest.resize(latest_slots_.size());
  reweigh(totals);
}

Aggregator::Taken Aggregator::add(Totals& totals, Frame& frame, std::uint64_t serial) {
  Taken taken = 0;
  for (std::size_t position = 0; position < arguments_.size(); ++position) {
    if (accumulate(grouping_.aggregates[position], *totals.accumulators[position], frame,
                   {serial, frame.origin.end}, arguments_[position])) {
      taken |= Taken{1} << position;
    }
  }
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
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    if ((taken >> position & 1) != 0)
      totals.accumulators[position]->remove(arguments[position], {serial});
  }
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
  constexpr std::size_t kAccumulatorSize = 80;
  std::size_t weight = kBlockOverhead;
  for (const auto& accumulator : totals.accumulators)
    weight += kAccumulatorSize + accumulator->weight();
  for (const std::optional<OwnedEvent>& saved : totals.latest) {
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
  for (std::size_t position = 0; position < results_.size(); ++position) {
    results_[position] =
        resultOf(grouping_.aggregates[position], *totals.accumulators[position], frame, until);
  }
  if (!results_.empty()) frame.rows[grouping_.slot] = &result_row_;
  frame.origin = totals.origin;
  frame.key = key;
  next.onRow(frame);
}

}  // namespace edge::rules
