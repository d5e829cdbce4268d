#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/calendar.h"
#include "rules/expression/expression.h"
#include "rules/expression/function.h"

namespace edge::rules::plan {

Expression constantOf(Value value, const Location& where);

/// Throws Error for a list of lists.
Type listOf(Type item, const Location& where);

/// Puts typed expressions together: it makes types agree, picks overloads, and works out at once
/// whatever is constant. Everything here throws Error, pointing at the operand that does not fit.
class Typing {
 public:
  explicit Typing(const Calendar& calendar) : calendar_(calendar) {}

  /// For a node whose operands are in place.
  Expression finish(Expression node) const;

  /// Converts only as the language does unasked. `what` is the subject of the error.
  Expression coerce(Expression value, Type to, std::string_view what) const;
  Expression cast(Expression value, Type to) const;

  /// Gives them all one type, and returns it.
  Type unify(std::span<Expression* const> values) const;

  Expression compare(Expression left, Outcomes outcomes, Expression right,
                     const Location& where) const;

  /// `name` is upper case, and allFunctions() has it.
  Expression call(std::string_view name, Expressions arguments, const Location& where) const;

 private:
  const Calendar& calendar_;
};

}  // namespace edge::rules::plan
