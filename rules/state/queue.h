#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace edge::rules {

/// A queue that can also shrink at its back. Unlike std::deque it is small when it holds little,
/// which matters when every tag has one.
template <typename Item>
class Queue {
 public:
  std::size_t size() const { return items_.size() - gone_; }
  bool empty() const { return size() == 0; }
  std::span<const Item> items() const { return std::span(items_).subspan(gone_); }
  const Item& front() const { return items_[gone_]; }
  const Item& back() const { return items_.back(); }

  void pushBack(Item item) { items_.push_back(std::move(item)); }
  void popBack() { items_.pop_back(); }

  void popFront() {
    items_[gone_++] = Item();
    if (gone_ < size()) return;
    items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(gone_));
    gone_ = 0;
    if (items_.capacity() > 4 * (items_.size() + 2)) items_.shrink_to_fit();
  }

 private:
  std::vector<Item> items_;
  std::size_t gone_ = 0;
};

}  // namespace edge::rules
