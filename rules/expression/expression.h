#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/schema.h"
#include "rules/expression/frame.h"
#include "rules/expression/order.h"

namespace edge::rules {

struct Function;

/// An expression whose names are resolved and whose types agree. It gives NULL or a value of its
/// type, so nothing checks a kind while running.
struct Expression {
  enum class Op : std::uint8_t {
    kConstant,
    kField,
    /// What every event has.
    kTime,
    kStart,
    kEnd,
    kUncertain,
    kNow,
    kCompare,
    kAnd,
    kOr,
    /// Pairs of a condition and a value, then the value for none of them.
    kCase,
    kCoalesce,
    kList,
    kObject,
    kCall,
    kNested,
  };

  /// What a function prepared from an argument, for as long as that argument stays the same.
  struct Memo {
    Value argument;
    std::shared_ptr<const void> prepared;
  };

  Op op = Op::kConstant;
  Type type;
  Slot slot = 0;
  /// Of a comparison: those that make it true.
  Outcomes outcomes = 0;
  /// It depends on when it is evaluated, or on state.
  bool timely = false;
  /// Of a field in its row, or in Frame::nested.
  std::uint32_t position = 0;
  Value constant;
  std::vector<Expression> operands;
  const Function* function = nullptr;
  /// The slots whose fields it reads, and the steps that it aggregates.
  Slots reads = 0;
  Slots folds = 0;
  /// Of an object, one for each operand.
  std::vector<std::string> keys;
  /// How `explain` shows a field or a nested value.
  std::string label;
  Location where;
  mutable Memo memo;

  bool isConstant() const { return op == Op::kConstant; }
  bool isFieldOf(Slot row) const { return op == Op::kField && slot == row; }
};

using Expressions = std::vector<Expression>;

/// Use evaluate().
Value compute(const Expression& expression, Frame& frame);

/// Does not throw: a fault is told to the frame's sink, and gives NULL.
inline Value evaluate(const Expression& expression, Frame& frame) {
  if (expression.op == Expression::Op::kField)
    return frame.rows[expression.slot]->fields[expression.position];
  return expression.isConstant() ? expression.constant : compute(expression, frame);
}

inline void evaluateAll(const Expressions& expressions, Frame& frame, std::vector<Value>& values) {
  for (std::size_t position = 0; position < expressions.size(); ++position) {
    values[position] = evaluate(expressions[position], frame);
  }
}

/// False for NULL.
inline bool isTrue(const Value& truth) { return truth.boolean(); }
inline bool isFalse(const Value& truth) { return !truth.isNull() && !truth.boolean(); }

/// Fields by position give the same text for the same test of one stream, whatever its alias.
enum class Naming { kAsWritten, kByPosition };
std::string describe(const Expression& expression, Naming naming = Naming::kAsWritten);
std::string describe(std::span<const Expression> expressions, std::string_view separator,
                     Naming naming = Naming::kAsWritten);

}  // namespace edge::rules
