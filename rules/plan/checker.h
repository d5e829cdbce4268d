#pragma once

#include <string_view>

#include "rules/expression/expression.h"
#include "rules/plan/types.h"
#include "rules/syntax/tree.h"

namespace edge::rules::plan {

/// What gives the names in an expression their meaning. Each call throws Error for what is unknown
/// or not allowed there.
class Scope {
 public:
  virtual ~Scope() = default;

  virtual Expression name(const syntax::Expression& name) = 0;
  virtual Expression aggregate(const syntax::Expression& call) = 0;
  /// A subquery, or `x IN` one.
  virtual Expression subquery(const syntax::Expression& written) = 0;
};

/// Turns the expressions of one rule into typed ones. Throws Error, pointing at the fault.
class Checker {
 public:
  explicit Checker(const Calendar& calendar) : typing_(calendar) {}

  const Typing& typing() const { return typing_; }

  Expression check(const syntax::Expression& written, Scope& scope);
  Expression checkCondition(const syntax::Expression& written, Scope& scope);
  /// The terms that AND joins in a condition, without those that are always true.
  Expressions checkTerms(const syntax::Expression& written, Scope& scope);

 private:
  Expression checkForm(const syntax::Expression& written, Scope& scope);
  Expressions checkOperands(const syntax::Expression& written, Scope& scope);
  Expression checkOperator(const syntax::Expression& written, Scope& scope);
  Expression checkBetween(const syntax::Expression& written, Scope& scope);
  Expression checkCall(const syntax::Expression& written, Scope& scope);
  Expression checkCase(const syntax::Expression& written, Scope& scope);
  /// A node whose operands all have one type.
  Expression uniform(Expression::Op op, Expressions operands, const Location& where) const;

  Typing typing_;
  std::size_t operations_ = 0;
  int depth_ = 0;
};

}  // namespace edge::rules::plan
