#pragma once

#include <optional>
#include <vector>

#include "rules/expression/expression.h"

namespace edge::rules {

/// A field compared with a constant: what most terms of most rules are.
struct FieldTest {
  Slot slot = 0;
  Outcomes outcomes = 0;
  std::uint32_t field = 0;
  /// Never NULL.
  Value constant;
  /// It is a test for equality with a value that can be stored in only one way.
  bool by_bits = false;

  static std::optional<FieldTest> of(const Expression& term);

  bool passes(const Event& row) const {
    const Value& value = row.fields[field];
    if (by_bits) return value.hasSameBits(constant);
    return !value.isNull() && satisfies(value, outcomes, constant);
  }
};

/// The values of which a field must have one.
struct Choice {
  std::uint32_t field = 0;
  std::vector<Value> values;

  /// What terms that read one row ask for by `=` or `IN`.
  static std::optional<Choice> of(const Expression& term);
  static std::vector<Choice> allOf(const Expressions& terms);
};

/// Terms that must all be true. Field tests go first, and need no walk of a tree.
class Predicate {
 public:
  Predicate() = default;
  /// The terms outlive it.
  explicit Predicate(const Expressions& terms);

  bool empty() const { return tests_.empty() && others_.empty(); }

  bool holds(Frame& frame) const {
    for (const FieldTest& test : tests_) {
      if (!test.passes(*frame.rows[test.slot])) return false;
    }
    return others_.empty() || othersHold(frame);
  }

  /// For terms that read no other row than `event`, which they know by `slot`.
  bool holdsFor(const Event& event, Slot slot, Frame& frame) const {
    for (const FieldTest& test : tests_) {
      if (!test.passes(event)) return false;
    }
    return others_.empty() || othersHoldFor(event, slot, frame);
  }

 private:
  bool othersHold(Frame& frame) const;
  bool othersHoldFor(const Event& event, Slot slot, Frame& frame) const;

  std::vector<FieldTest> tests_;
  std::vector<const Expression*> others_;
};

}  // namespace edge::rules
