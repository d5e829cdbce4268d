#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "core/emit.h"

namespace edge {

/// One named argument of an `EMIT Alert` or `EMIT Output`, which the rule may have left out.
class NamedArgument {
 public:
  /// Throws Error when the clause gives `name` a value that is not of `kind`. Kind::kNull allows
  /// any.
  NamedArgument(const EmitClause& clause, std::string_view name, Kind kind);

  /// Throws Error for an argument whose name is not among `names`.
  static void allowOnly(const EmitClause& clause, std::initializer_list<std::string_view> names);

  const EmitArgument* in(const EmitClause& clause) const {
    return position_ ? &clause.arguments[*position_] : nullptr;
  }

  /// NULL when it was left out.
  Value of(const Match& match) const { return position_ ? match.arguments[*position_] : Value(); }

 private:
  std::optional<std::size_t> position_;
};

}  // namespace edge
