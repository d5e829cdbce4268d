#pragma once

#include <functional>
#include <list>
#include <unordered_map>

#include "cleaning/repair/item.h"
#include "core/counters.h"

namespace edge::cleaning {

/// What is packed in what: a forest of Items, each of which has a parent or a child.
class Contents {
 public:
  /// Item, inner pack, case and pallet need four.
  static constexpr int kMostLevels = 8;

  using Items = std::unordered_map<Epc, Item, Epc::Hash>;
  /// Called for a child just before it leaves its parent. It must not change the forest.
  using Unpacking = std::function<void(Item&)>;
  /// Called for an item that has just been made.
  using Made = std::function<void(Item&)>;

  /// Past `most_packed`, the child that was packed or touched longest ago is forgotten.
  Contents(std::size_t most_packed, Counters& counters, Made made, Unpacking unpacking);

  bool isEmpty() const { return items_.empty(); }
  std::size_t size() const { return items_.size(); }
  const Items& items() const { return items_; }
  /// Every item that has a parent, oldest first.
  const std::list<Item*>& packed() const { return packed_; }
  /// Null for a tag that is not part of any packing.
  Item* find(const Epc& epc);

  /// Gives the child if it is now in a new parent, or else null. A circle, or nesting past
  /// kMostLevels, leaves it in nothing and is counted.
  Item* setParent(const Epc& child, const Epc& parent);
  void touch(Item& item);

 private:
  Item& itemFor(const Epc& epc);
  void unpack(Item& child);
  void eraseIfAlone(Item& item);
  bool fits(const Epc& child, const Epc& parent);

  std::size_t most_packed_;
  Made made_;
  Unpacking unpacking_;
  Counter& forgotten_;
  Counter& refused_;
  Items items_;
  std::list<Item*> packed_;
};

Item& outermost(Item& item);

/// The item and all that is in it, level by level from the outside.
std::vector<Item*> familyOf(Item& item);

}  // namespace edge::cleaning
