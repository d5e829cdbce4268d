#include "rules/operators/aggregator.h"

#include <algorithm>

#include "rules/limits.h"

namespace edge::rules {

Aggregator::Aggregator(const plan::Grouping& grouping, Removal removal, bool saves_latest,
                       Budget& budget)
    : grouping_(grouping),
      removal_(removal),
      budget_(budget),
      key_(grouping.keys),
      arguments_(grouping.aggregates.size()),
      results_(grouping.aggregates.size()),
      result_row_{.fields = results_} {
  for (const plan::Aggregate& aggregate : grouping.aggregates) {
    placed_.push_back({aggregate, accumulatorTypeOf(aggregate.shape, removal), room_needed_});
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
  for (const auto& [aggregate, type, offset] : placed_) {
    type.make(totals.accumulators + offset, aggregate.shape, removal_);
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
  Value* argument = arguments_.data();
  for (const Placed& placed : placed_) {
    if (accumulate(placed.aggregate, placed.in(totals), frame, {serial, frame.origin.end},
                   *argument++)) {
      taken |= bit;
    }
    bit <<= 1;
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
  const Value* argument = arguments.data();
  for (const Placed& placed : placed_) {
    if ((taken & 1) != 0) placed.in(totals).remove(*argument, {serial});
    taken >>= 1;
    ++argument;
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
  Value* result = results_.data();
  for (const Placed& placed : placed_)
    *result++ = resultOf(placed.aggregate, placed.in(totals), frame, until);
  if (!results_.empty()) frame.rows[grouping_.slot] = &result_row_;
  frame.origin = totals.origin;
  frame.key = key;
  next.onRow(frame);
}

}  // namespace edge::rules
