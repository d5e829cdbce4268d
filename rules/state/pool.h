#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <vector>

#include "rules/state/budget.h"

namespace edge::rules {

/// Makes nodes that each have the same number of values behind them in one block, and charges a
/// budget for them. It keeps a few freed blocks, so a steady stream allocates nothing, and gives
/// the rest back. Its owner frees every node before it goes.
template <typename Node>
class Pool {
 public:
  explicit Pool(Budget& budget, std::size_t values = 0) : budget_(budget), values_(values) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    for (void* block : spare_) ::operator delete(block);
  }

  /// Adds raw room after the values. Only before the first node is made.
  void widen(std::size_t bytes) { extra_ += bytes; }

  /// `value_at(position)` gives each value.
  template <typename ValueAt>
  Node& make(ValueAt value_at) {
    Node* node = new (takeBlock()) Node();
    Value* values = firstValue(*node);
    std::size_t weight = blockSize() + kBlockOverhead;
    for (std::size_t position = 0; position < values_; ++position) {
      weight += weightOf(*new (values + position) Value(value_at(position)));
    }
    budget_.used += weight;
    return *node;
  }
  Node& copy(std::span<const Value> values = {}) {
    return make([values](std::size_t position) -> const Value& { return values[position]; });
  }

  void free(Node& node) {
    budget_.used -= blockSize() + kBlockOverhead + weightOf(valuesOf(node));
    std::destroy_n(firstValue(node), values_);
    std::destroy_at(&node);
    if (spare_.size() < kMostSpare) {
      spare_.push_back(&node);
    } else {
      ::operator delete(&node);
    }
  }

  std::span<const Value> valuesOf(Node& node) const { return {firstValue(node), values_}; }
  void* extraOf(Node& node) const { return firstValue(node) + values_; }

 private:
  static constexpr std::size_t kMostSpare = 64;

  static constexpr std::size_t headSize() {
    return (sizeof(Node) + alignof(Value) - 1) / alignof(Value) * alignof(Value);
  }
  static Value* firstValue(Node& node) {
    return reinterpret_cast<Value*>(reinterpret_cast<char*>(&node) + headSize());
  }
  std::size_t blockSize() const { return headSize() + values_ * sizeof(Value) + extra_; }

  void* takeBlock() {
    if (spare_.empty()) return ::operator new(blockSize());
    void* block = spare_.back();
    spare_.pop_back();
    return block;
  }

  Budget& budget_;
  std::size_t values_;
  std::size_t extra_ = 0;
  std::vector<void*> spare_;
};

}  // namespace edge::rules
