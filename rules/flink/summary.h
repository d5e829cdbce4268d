#pragma once

#include "rules/flink/expressions.h"

namespace edge::rules::flink {

/// Writes what a group gives, from rows that have `$order`. Throws Refusal.
class Summary {
 public:
  /// `over` follows each of Flink's aggregates: an OVER clause, or nothing for GROUP BY.
  Summary(ExpressionWriter expressions, Sql over)
      : expressions_(std::move(expressions)), over_(std::move(over)) {}

  Sql value(const plan::Aggregate& aggregate) const;
  /// Of one that gives an EPC.
  Sql identity(const plan::Aggregate& aggregate) const;

  /// The value in the newest row, or in the oldest, even if that is NULL.
  Sql newest(const Sql& value, Type type) const { return picked("MAX", value, type, "TRUE"); }
  Sql oldest(const Sql& value, Type type) const { return picked("MIN", value, type, "TRUE"); }

 private:
  Sql picked(std::string_view extreme, const Sql& value, Type type, const Sql& filter) const;
  Sql called(std::string_view function, const Sql& argument, const Sql& filter,
             bool distinct = false) const;
  Sql filterOf(const plan::Aggregate& aggregate) const;
  Sql total(const plan::Aggregate& aggregate) const;

  ExpressionWriter expressions_;
  Sql over_;
};

}  // namespace edge::rules::flink
