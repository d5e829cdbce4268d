#pragma once

#include <initializer_list>

#include "core/random.h"
#include "tests/rules/reference/terms.h"

namespace edge::reference {

/// What an expression may name.
struct Names {
  /// Streams, steps and tables.
  std::vector<Slot> rows;
  /// Unfolded lists.
  std::vector<Slot> items;
  /// Those of `rows` that have times.
  std::vector<Slot> events;
};

/// Draws values and expressions. Values come from small sets, so that they are often equal; reals
/// are halves, so that sums are exact in any order.
///
/// C++ leaves open the order of a call's arguments. So that a seed means the same trial everywhere,
/// two draws stand together only in a braced list.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  bool chance(double probability) { return random_.chance(probability); }
  /// Both ends are included.
  int between(int low, int high) { return low + static_cast<int>(random_.below(high - low + 1)); }
  Duration seconds(int low, int high) { return 1s * between(low, high); }

  template <typename Item>
  Item oneOf(std::initializer_list<Item> items) {
    return items.begin()[random_.below(items.size())];
  }
  template <typename Item>
  const Item& oneOf(const std::vector<Item>& items) {
    return items[random_.below(items.size())];
  }

  /// Never NULL.
  Value value(Column column);
  /// Of the type of `column`.
  Term term(Column column, const Names& names, int depth);
  Term condition(const Names& names, int depth);
  /// Compares a field with constants, in the ways that an index could serve.
  Term simpleTest(Slot slot);
  /// Mostly an equality of two sources' fields.
  Term link(Slot slot, Slot other);
  /// An aggregate of the type of `column`.
  Term total(Column column, const Names& names, std::optional<Slot> step = {});
  /// An aggregate that is fit only to be a last column: its value is rounded, or no Column's type.
  /// `in_order` allows those that need temperatures and ends that do not run backwards.
  Term statistic(Slot slot, bool in_order, std::optional<Slot> step = {});
  /// Compares an aggregate with a constant.
  Term threshold(const Names& names, std::optional<Slot> step = {});

 private:
  Term leaf(Column column, const Names& names);
  Term arithmetic(Column column, const Names& names, int depth);
  Term timeCondition(const Names& names);
  std::string comparison();

  Random random_;
};

}  // namespace edge::reference
