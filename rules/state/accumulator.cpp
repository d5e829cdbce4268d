#include "rules/state/accumulator.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "rules/state/budget.h"

namespace edge::rules {
namespace {

/// Passes each value on once, for as long as any row has it.
class DistinctValues final : public Accumulator {
 public:
  DistinctValues(AggregateShape shape, Removal removal)
      : inner_(makeAccumulator({shape.kind, shape.argument},
                               removal == Removal::kNever ? removal : Removal::kAnyOrder)) {}

  void add(const Value& value, Stamp stamp) override {
    if (const auto found = seen_.find(value); found != seen_.end()) {
      ++found->second.rows;
      return;
    }
    inner_->add(value, stamp);
    seen_.emplace(value, Seen{1, stamp});
    weight_ += kEntrySize + weightOf(value);
  }

  void remove(const Value& value, Stamp /*stamp*/) override {
    const auto found = seen_.find(value);
    if (--found->second.rows > 0) return;
    inner_->remove(value, found->second.first);
    weight_ -= kEntrySize + weightOf(found->first);
    seen_.erase(found);
    if (16 * (seen_.size() + 4) < seen_.bucket_count()) seen_.rehash(0);
  }

  Value result(Time until) const override { return inner_->result(until); }
  std::size_t weight() const override { return weight_ + inner_->weight(); }

  void save(ArchiveWriter& out) const override {
    std::vector<std::pair<std::uint64_t, const std::pair<const Value, Seen>*>> by_age;
    by_age.reserve(seen_.size());
    for (const auto& entry : seen_) by_age.emplace_back(entry.second.first.serial, &entry);
    std::ranges::sort(by_age);
    out(by_age.size());
    for (const auto& [serial, entry] : by_age) out(*entry);
    inner_->save(out);
  }

  void restore(ArchiveReader& in) override {
    in(seen_);
    for (const auto& [value, seen] : seen_) weight_ += kEntrySize + weightOf(value);
    inner_->restore(in);
  }

 private:
  static constexpr std::size_t kEntrySize = 80;

  struct Seen {
    std::size_t rows = 0;
    Stamp first;

    static void archive(auto& self, auto& archive) {
      archive(self.rows, self.first.serial, self.first.end);
    }
  };

  std::unique_ptr<Accumulator> inner_;
  std::unordered_map<Value, Seen, Value::Hash> seen_;
  std::size_t weight_ = 0;
};

}  // namespace

AccumulatorType accumulatorTypeOf(AggregateShape shape, Removal removal) {
  if (shape.distinct) return AccumulatorType::of<DistinctValues>();
  if (shape.kind < AggregateKind::kMin) return momentsType(shape.kind);
  return shape.kind < AggregateKind::kCumulativeTime ? pickerType(removal) : timeWhileType();
}

std::unique_ptr<Accumulator> makeAccumulator(AggregateShape shape, Removal removal) {
  const AccumulatorType type = accumulatorTypeOf(shape, removal);
  return std::unique_ptr<Accumulator>(type.make(::operator new(type.size), shape, removal));
}

}  // namespace edge::rules
