#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "rules/expression/predicate.h"
#include "rules/state/key_map.h"
#include "rules/state/timers.h"

namespace edge::rules {

struct Subscription {
  Rank rank{};
  /// Among those of one rule.
  std::uint32_t order = 0;
  EventSink* sink = nullptr;

  bool operator<(const Subscription& other) const {
    return std::tie(rank, order) < std::tie(other.rank, other.order);
  }
};

/// What an event must meet to be of interest. The terms and the frame outlive the route.
struct Interest {
  /// They read only `slot`.
  const Expressions& terms;
  Slot slot;
  Frame& frame;
  /// Besides those that the terms make. These may go unchecked: they only help to index.
  std::vector<Choice> choices{};
};

/// Finds the subscribers of one stream that want an event. Equal conditions are checked once, and
/// many are indexed by their constants, so the cost follows the matches and not the rules.
class Route {
 public:
  bool empty() const { return gates_.empty(); }

  void subscribe(const Subscription& subscription, Interest interest);
  /// After the last subscription.
  void buildIndexes();

  /// In the order they must run. It lasts until the next call.
  std::span<const Subscription> match(const Event& event) {
    if (only_ == nullptr) return empty() ? std::span<const Subscription>() : matchMany(event);
    return only_->admits(event) ? only_->subscriptions : std::span<const Subscription>();
  }

 private:
  struct Gate {
    Predicate predicate;
    Slot slot;
    Frame& frame;
    std::vector<Subscription> subscriptions;
    const Expressions& terms;
    std::vector<Choice> choices;

    bool admits(const Event& event) const { return predicate.holdsFor(event, slot, frame); }
  };

  struct Wanting : Keyed {
    /// Of the gates that ask for nothing but this value.
    std::vector<Subscription> subscriptions;
    std::vector<const Gate*> gates;
  };
  struct ValueIndex {
    ValueIndex(std::uint32_t position, Budget& budget) : field(position), by_value(budget, 1) {}

    std::uint32_t field;
    KeyMap<Wanting> by_value;
  };

  /// Gates that need `sign * field` to reach a bound, lowest bound first.
  struct BoundIndex {
    std::uint32_t field;
    double sign;
    std::vector<std::pair<double, const Gate*>> gates;
  };

  std::span<const Subscription> matchMany(const Event& event);
  void collect(std::span<const Subscription> first, std::span<const Subscription> more);
  void indexByValue(const Gate& gate, const Choice& choice);
  bool indexByBound(const Gate& gate);

  /// When there is just one.
  const Gate* only_ = nullptr;
  std::vector<std::unique_ptr<Gate>> gates_;
  std::vector<const Gate*> unindexed_;
  Budget unlimited_;
  std::vector<std::unique_ptr<ValueIndex>> by_value_;
  std::vector<BoundIndex> by_bound_;
  std::vector<Subscription> matched_;
  /// Only while subscribing.
  std::map<std::string, Gate*> by_condition_;
};

}  // namespace edge::rules
