#include "rules/runtime/route.h"

#include <algorithm>
#include <unordered_map>

namespace edge::rules {
namespace {

/// Below this, trying each gate costs less than a hash.
constexpr std::size_t kFewestIndexedGates = 4;

/// By field, how many gates want each value.
using Demand = std::map<std::uint32_t, std::unordered_map<Value, std::size_t, Value::Hash>>;

std::size_t rivalsOf(const Choice& choice, Demand& demand) {
  std::size_t rivals = 0;
  for (const Value& value : choice.values) rivals = std::max(rivals, demand[choice.field][value]);
  return rivals;
}

}  // namespace

void Route::subscribe(const Subscription& subscription, Interest interest) {
  Gate* unshared = nullptr;
  Gate*& gate = interest.choices.empty()
                    ? by_condition_[describe(interest.terms, " AND ", Naming::kByPosition)]
                    : unshared;
  if (gate == nullptr) {
    for (Choice& choice : Choice::allOf(interest.terms))
      interest.choices.push_back(std::move(choice));
    gates_.push_back(std::make_unique<Gate>(Gate{Predicate(interest.terms),
                                                 interest.slot,
                                                 interest.frame,
                                                 {},
                                                 interest.terms,
                                                 std::move(interest.choices)}));
    gate = gates_.back().get();
  }
  gate->subscriptions.push_back(subscription);
}

void Route::buildIndexes() {
  by_condition_.clear();
  Demand demand;
  for (const auto& gate : gates_) {
    std::sort(gate->subscriptions.begin(), gate->subscriptions.end());
    for (const Choice& choice : gate->choices) {
      for (const Value& value : choice.values) ++demand[choice.field][value];
    }
  }
  for (const auto& gate : gates_) {
    const std::vector<Choice> choices = std::move(gate->choices);
    const auto rivals = [&](const Choice& choice) { return rivalsOf(choice, demand); };
    if (gates_.size() >= kFewestIndexedGates && !choices.empty()) {
      indexByValue(*gate, *std::ranges::min_element(choices, {}, rivals));
    } else if (gates_.size() < kFewestIndexedGates || !indexByBound(*gate)) {
      unindexed_.push_back(gate.get());
    }
  }
  for (BoundIndex& index : by_bound_) {
    std::ranges::stable_sort(index.gates, {}, [](const auto& entry) { return entry.first; });
  }
}

void Route::indexByValue(const Gate& gate, const Choice& choice) {
  auto index = std::ranges::find(by_value_, choice.field, &ValueIndex::field);
  if (index == by_value_.end()) {
    index = by_value_.insert(index, std::make_unique<ValueIndex>(choice.field, unlimited_));
  }
  for (const Value& value : choice.values) {
    std::vector<const Gate*>& gates = (*index)->by_value.findOrInsert(Key({&value, 1})).gates;
    if (gates.empty() || gates.back() != &gate) gates.push_back(&gate);
  }
}

bool Route::indexByBound(const Gate& gate) {
  for (const Expression& term : gate.terms) {
    const std::optional<FieldTest> test = FieldTest::of(term);
    if (!test || test->outcomes == kUnequal) continue;
    if (test->constant.kind() != Kind::kReal && test->constant.kind() != Kind::kInteger) continue;
    const double sign = (test->outcomes & kGreater) != 0 ? 1 : -1;
    auto index = std::ranges::find_if(by_bound_, [&](const BoundIndex& it) {
      return it.field == test->field && it.sign == sign;
    });
    if (index == by_bound_.end()) index = by_bound_.insert(index, {test->field, sign});
    index->gates.emplace_back(sign * test->constant.number(), &gate);
    return true;
  }
  return false;
}

std::span<const Subscription> Route::matchMany(const Event& event) {
  std::span<const Subscription> found;
  matched_.clear();
  const auto attempt = [&](const Gate& gate) {
    if (!gate.admits(event)) return;
    if (found.empty()) {
      found = gate.subscriptions;
      return;
    }
    if (matched_.empty()) matched_.assign(found.begin(), found.end());
    matched_.insert(matched_.end(), gate.subscriptions.begin(), gate.subscriptions.end());
  };
  for (const Gate* gate : unindexed_) attempt(*gate);
  for (const auto& index : by_value_) {
    if (const Gates* wanting = index->by_value.find(Key(event.fields.subspan(index->field, 1)))) {
      for (const Gate* gate : wanting->gates) attempt(*gate);
    }
  }
  for (const BoundIndex& index : by_bound_) {
    const Value& value = event.fields[index.field];
    for (const auto& [bound, gate] : index.gates) {
      if (value.isNull() || bound > index.sign * value.number()) break;
      attempt(*gate);
    }
  }
  if (matched_.empty()) return found;
  if (!std::is_sorted(matched_.begin(), matched_.end()))
    std::sort(matched_.begin(), matched_.end());
  return matched_;
}

}  // namespace edge::rules
