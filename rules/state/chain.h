#pragma once

#include <cstddef>

namespace edge::rules {

/// Only its Chain reads it.
template <typename Node>
struct Link {
  Node* previous = nullptr;
  Node* next = nullptr;
};

/// A doubly linked list through a Link in each node, so that one node can be in several lists and
/// leave any of them in constant time. It owns nothing.
template <typename Node, Link<Node> Node::* LinkOf>
class Chain {
 public:
  struct Iterator {
    Node* node;

    Node& operator*() const { return *node; }
    void operator++() { node = (node->*LinkOf).next; }
    bool operator==(const Iterator&) const = default;
  };

  Iterator begin() const { return {front_}; }
  Iterator end() const { return {nullptr}; }
  bool empty() const { return front_ == nullptr; }
  /// It walks them all.
  std::size_t count() const {
    std::size_t nodes = 0;
    for (const Node* node = front_; node != nullptr; node = after(*node)) ++nodes;
    return nodes;
  }
  /// Null when it is empty.
  Node* front() const { return front_; }
  Node* back() const { return back_; }
  /// Null at either end.
  static Node* after(const Node& node) { return (node.*LinkOf).next; }
  Node* before(const Node& node) const {
    return &node == front_ ? nullptr : (node.*LinkOf).previous;
  }

  void pushBack(Node& node) {
    node.*LinkOf = {back_, nullptr};
    (back_ != nullptr ? (back_->*LinkOf).next : front_) = &node;
    back_ = &node;
  }

  void insertAfter(Node& place, Node& node) {
    Node* next = (place.*LinkOf).next;
    node.*LinkOf = {&place, next};
    (next != nullptr ? (next->*LinkOf).previous : back_) = &node;
    (place.*LinkOf).next = &node;
  }

  void remove(Node& node) {
    const auto [previous, next] = node.*LinkOf;
    if (&node == front_) {
      // The next node is left pointing back at this one, which saves fetching it.
      front_ = next;
      if (next == nullptr) back_ = nullptr;
      return;
    }
    (previous->*LinkOf).next = next;
    (next != nullptr ? (next->*LinkOf).previous : back_) = previous;
  }

  void moveToBack(Node& node) {
    remove(node);
    pushBack(node);
  }

 private:
  Node* front_ = nullptr;
  Node* back_ = nullptr;
};

/// Calls `expire`, which takes a node out of `chain`, for each at its front that `is_due`. It lets
/// `prefetch` see nodes well before their turn, as what they point to is seldom still in the cache.
template <typename Nodes, typename IsDue, typename Prefetch, typename Expire>
void expireInOrder(Nodes& chain, IsDue is_due, Prefetch prefetch, Expire expire) {
  constexpr int kLead = 8;
  auto* ahead = chain.front();
  const auto look_ahead = [&] {
    if (ahead == nullptr) return;
    prefetch(*ahead);
    // Nodes that were made one after another lie so in memory.
    __builtin_prefetch(reinterpret_cast<const char*>(ahead) + 1024);
    __builtin_prefetch(reinterpret_cast<const char*>(ahead) + 1088);
    ahead = is_due(*ahead) ? Nodes::after(*ahead) : nullptr;
  };
  for (int lead = 0; lead < kLead; ++lead) look_ahead();
  while (!chain.empty() && is_due(*chain.front())) {
    expire(*chain.front());
    look_ahead();
  }
}

}  // namespace edge::rules
