#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>

#include "rules/state/budget.h"
#include "rules/state/slabs.h"

namespace edge::rules {

/// Makes nodes that each have the same number of values behind them in one block, and charges a
/// budget for them. Its owner frees every node before it goes.
template <typename Node>
class Pool {
 public:
  explicit Pool(Budget& budget, std::size_t values = 0)
      : budget_(budget), values_(values), size_(rounded(sizeof(Node)) + values * sizeof(Value)) {}

  /// Adds raw room after the values. Only before the first node is made.
  void widen(std::size_t bytes) { size_ += rounded(bytes); }

  /// Values that `kept` does not mark are left NULL, unless they cost nothing or `kept` is empty.
  Node& copy(std::span<const Value> values = {}, std::span<const std::uint8_t> kept = {}) {
    Node* node = new (slabs_.take(size_)) Node;
    budget_.used += size_ + Slabs::kOverhead;
    Value* to = firstValue(*node);
    for (const Value& value : values) {
      if (!value.isShared()) [[likely]] {
        new (to++) Value(value);
      } else if (kept.empty() || kept[static_cast<std::size_t>(&value - values.data())] != 0) {
        budget_.used += weightOfShared(*new (to++) Value(value));
      } else {
        new (to++) Value();
      }
    }
    return *node;
  }

  void free(Node& node) {
    std::size_t weight = size_ + Slabs::kOverhead;
    for (Value& value : std::span(firstValue(node), values_)) {
      if (!value.isShared()) continue;
      weight += weightOfShared(value);
      std::destroy_at(&value);
    }
    budget_.used -= weight;
    std::destroy_at(&node);
    slabs_.giveBack(&node);
  }

  std::size_t width() const { return values_; }
  std::span<const Value> valuesOf(Node& node) const { return {firstValue(node), values_}; }
  void* extraOf(Node& node) const { return firstValue(node) + values_; }

  /// Asks for a node's first cache lines all at once, instead of each when it is needed.
  static void prefetch(const Node* node) {
    for (const std::size_t offset : {0U, 64U, 128U}) {
      __builtin_prefetch(reinterpret_cast<const char*>(node) + offset);
    }
  }

 private:
  static constexpr std::size_t rounded(std::size_t bytes) { return (bytes + 7) / 8 * 8; }
  static Value* firstValue(Node& node) {
    return reinterpret_cast<Value*>(reinterpret_cast<char*>(&node) + rounded(sizeof(Node)));
  }

  Budget& budget_;
  std::size_t values_;
  std::size_t size_;
  Slabs slabs_;
};

}  // namespace edge::rules
