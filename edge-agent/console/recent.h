#pragma once

#include <cstddef>
#include <deque>
#include <utility>

namespace edge::console {

/// The latest items, oldest first, within a budget. An Item says its size in `bytes()`. The newest
/// is kept even if it is over the budget by itself.
template <typename Item>
class Recent {
 public:
  explicit Recent(std::size_t budget = 0) : budget_(budget) {}

  void setBudget(std::size_t budget) {
    budget_ = budget;
    trim();
  }

  void add(Item item) {
    used_ += item.bytes();
    items_.push_back(std::move(item));
    trim();
  }

  /// For an item from before all the others. Once one has been forgotten it is left out, as it
  /// would hide a gap.
  void addEarlier(Item item) {
    if (has_forgotten_) return;
    used_ += item.bytes();
    items_.push_front(std::move(item));
    trim();
  }

  const std::deque<Item>& items() const { return items_; }

 private:
  void trim() {
    for (; used_ > budget_ && items_.size() > 1; items_.pop_front()) {
      used_ -= items_.front().bytes();
      has_forgotten_ = true;
    }
  }

  std::deque<Item> items_;
  std::size_t budget_;
  std::size_t used_ = 0;
  bool has_forgotten_ = false;
};

}  // namespace edge::console
