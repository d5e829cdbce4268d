#pragma once

#include "tests/rules/reference/model.h"

/// Each function gives an expression's SQL together with what that SQL means.
namespace edge::reference {

/// For two values of one kind, or two numbers: less than zero, zero, or more.
int order(const Value& left, const Value& right);

Term constant(const Value& value);
Term field(Slot slot, Column column);
/// An item of the list that is unfolded at `slot`.
Term item(Slot slot);
/// `name` is `time`, `start` or `end`.
Term timeField(Slot slot, const std::string& name);
Term now();

/// `form` is one of kOperations in terms.cpp, such as `($ + $)`, with `$` for each operand.
Term operation(const std::string& form, Terms operands);

struct Aggregate {
  std::string function;
  /// Without one, `COUNT(*)` or the count of a step.
  std::optional<Term> argument;
  bool distinct = false;
  std::optional<Term> filter;
  /// The pattern's step whose events it covers.
  std::optional<Slot> step;
};
Term aggregate(const Aggregate& call);

/// `(SELECT total FROM relation WHERE ...)`, with the relation's `on` for its condition.
Term scalarQuery(const Relation& relation, const Term& total);
Term existsQuery(const Relation& relation);
Term listQuery(const Relation& relation, const Term& each);
Term inQuery(const Term& wanted, const Relation& relation, const Term& each);

}  // namespace edge::reference
