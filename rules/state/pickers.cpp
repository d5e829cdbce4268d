// Aggregates whose result is one or all of their values: MIN, MAX, FIRST, LAST, PREVIOUS, COLLECT.

#include <set>

#include "core/error.h"
#include "rules/expression/order.h"
#include "rules/limits.h"
#include "rules/state/accumulator.h"
#include "rules/state/budget.h"
#include "rules/state/queue.h"

namespace edge::rules {
namespace {

struct Candidate {
  Value value;
  std::uint64_t serial = 0;

  static void archive(auto& self, auto& archive) { archive(self.value, self.serial); }
};

/// The way in which a better value differs, or nothing when values are picked by age.
Outcomes preferenceOf(AggregateKind kind) {
  if (kind == AggregateKind::kMin) return kLess;
  return kind == AggregateKind::kMax ? kGreater : 0;
}

/// For candidates with the best or the oldest first.
template <typename Candidates>
Value pickFrom(const Candidates& candidates, AggregateKind kind) {
  if (kind == AggregateKind::kCollect) {
    if (candidates.size() > kLongestList) throw Error("the list is too long");
    std::vector<Value> items;
    items.reserve(candidates.size());
    for (const Candidate& candidate : candidates) items.push_back(candidate.value);
    return Value::ofList(std::move(items));
  }
  if (kind == AggregateKind::kPrevious) {
    return candidates.size() < 2 ? Value() : std::next(candidates.rbegin())->value;
  }
  if (candidates.empty()) return {};
  return kind == AggregateKind::kLast ? candidates.rbegin()->value : candidates.begin()->value;
}

/// Keeps only the values that can still be picked, so a row costs the same in any window.
class QueuedPicker final : public Accumulator {
 public:
  QueuedPicker(AggregateShape shape, Removal removal) : kind_(shape.kind), removal_(removal) {}

  void add(const Value& value, Stamp stamp) override {
    const Outcomes better = preferenceOf(kind_);
    while (better != 0 && !kept_.empty() && compare(value, kept_.back().value) == better) {
      weight_ -= weightIn(kept_.back().value);
      kept_.popBack();
    }
    const bool front_stays = better != 0 || kind_ == AggregateKind::kFirst;
    if (front_stays && removal_ == Removal::kNever && !kept_.empty()) return;
    kept_.pushBack({value, stamp.serial});
    weight_ += weightIn(value);
    const bool from_back = kind_ == AggregateKind::kLast || kind_ == AggregateKind::kPrevious;
    if (from_back && kept_.size() > 2) dropFront();
  }

  void remove(const Value& /*value*/, Stamp stamp) override {
    if (!kept_.empty() && kept_.front().serial == stamp.serial) dropFront();
  }

  Value result(Time /*until*/) const override { return pickFrom(kept_.items(), kind_); }
  std::size_t weight() const override { return weight_; }

  void save(ArchiveWriter& out) const override { out(kept_.items()); }
  void restore(ArchiveReader& in) override {
    for (std::size_t left = in.count(); left > 0; --left) {
      kept_.pushBack(in.next<Candidate>());
      weight_ += weightIn(kept_.back().value);
    }
  }

 private:
  static std::size_t weightIn(const Value& value) {
    return 2 * sizeof(Candidate) + weightOf(value);
  }

  void dropFront() {
    weight_ -= weightIn(kept_.front().value);
    kept_.popFront();
  }

  AggregateKind kind_;
  Removal removal_;
  Queue<Candidate> kept_;
  std::size_t weight_ = 0;
};

/// Keeps every value in a tree, for rows that leave in any order.
class SortedPicker final : public Accumulator {
 public:
  SortedPicker(AggregateShape shape, Removal /*removal*/)
      : kind_(shape.kind), kept_(BestFirst{preferenceOf(kind_)}) {}

  void add(const Value& value, Stamp stamp) override {
    kept_.insert({value, stamp.serial});
    weight_ += kNodeSize + weightOf(value);
  }

  void remove(const Value& value, Stamp stamp) override {
    weight_ -= kNodeSize + weightOf(kept_.extract({value, stamp.serial}).value().value);
  }

  Value result(Time /*until*/) const override { return pickFrom(kept_, kind_); }
  std::size_t weight() const override { return weight_; }

  void save(ArchiveWriter& out) const override { out(kept_); }
  void restore(ArchiveReader& in) override {
    in(kept_);
    for (const Candidate& candidate : kept_) weight_ += kNodeSize + weightOf(candidate.value);
  }

 private:
  static constexpr std::size_t kNodeSize = 64;

  struct BestFirst {
    Outcomes better;

    bool operator()(const Candidate& left, const Candidate& right) const {
      const Outcomes outcome = better == 0 ? kEqual : compare(left.value, right.value);
      return outcome == kEqual ? left.serial < right.serial : outcome == better;
    }
  };

  AggregateKind kind_;
  std::set<Candidate, BestFirst> kept_;
  std::size_t weight_ = 0;
};

}  // namespace

AccumulatorType pickerType(Removal removal) {
  return removal == Removal::kAnyOrder ? AccumulatorType::of<SortedPicker>()
                                       : AccumulatorType::of<QueuedPicker>();
}

}  // namespace edge::rules
