#pragma once

namespace edge::rules {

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
  /// Null when it is empty.
  Node* front() const { return front_; }
  Node* back() const { return back_; }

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
    (previous != nullptr ? (previous->*LinkOf).next : front_) = next;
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

}  // namespace edge::rules
