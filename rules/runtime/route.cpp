#include "rules/runtime/route.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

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
  if (gates_.size() == 1) only_ = gates_[0].get();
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
  for (const auto& index : by_value_) index->by_value.spreadOut();
  for (BoundIndex& index : by_bound_) {
    std::ranges::stable_sort(index.gates, {}, [](const auto& entry) { return entry.first; });
  }
}

void Route::indexByValue(const Gate& gate, const Choice& choice) {
  auto index = std::ranges::find(by_value_, choice.field, &ValueIndex::field);
  if (index == by_value_.end()) {
    index = by_value_.insert(index, std::make_unique<ValueIndex>(choice.field, unlimited_));
  }
  const bool is_all_it_asks = gate.terms.size() == 1;
  for (const Value& value :
       std::unordered_set<Value, Value::Hash>(choice.values.begin(), choice.values.end())) {
    if (value.isNull()) continue;
    Wanting& wanting = (*index)->by_value.findOrInsert(Key({&value, 1}));
    if (!is_all_it_asks) {
      wanting.gates.push_back(&gate);
      continue;
    }
    std::vector<Subscription>& all = wanting.subscriptions;
    const auto added = all.insert(all.end(), gate.subscriptions.begin(), gate.subscriptions.end());
    std::inplace_merge(all.begin(), added, all.end());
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

void Route::collect(std::span<const Subscription> first, std::span<const Subscription> more) {
  if (matched_.empty()) matched_.assign(first.begin(), first.end());
  matched_.insert(matched_.end(), more.begin(), more.end());
}

std::span<const Subscription> Route::matchMany(const Event& event) {
  std::span<const Subscription> found;
  matched_.clear();
  const auto add = [&](std::span<const Subscription> subscriptions) {
    if (found.empty()) {
      found = subscriptions;
    } else {
      collect(found, subscriptions);
    }
  };
  const auto attempt = [&](const Gate& gate) {
    if (gate.admits(event)) add(gate.subscriptions);
  };
  for (const Gate* gate : unindexed_) attempt(*gate);
  for (const auto& index : by_value_) {
    const Wanting* wanting = index->by_value.find(Key(event.fields.subspan(index->field, 1)));
    if (wanting == nullptr) continue;
    add(wanting->subscriptions);
    for (const Gate* gate : wanting->gates) attempt(*gate);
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
