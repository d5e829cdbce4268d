#pragma once

#include <map>

#include "rules/flink/sql.h"
#include "rules/plan/plan.h"

namespace edge::rules::flink {

/// Within a SELECT, a field of the source in `slot` is the column `s1$zone`.
std::string slotColumn(Slot slot, std::string_view field);
/// Beside each EPC column stands one with its identity.
std::string identityColumn(std::string_view column);
/// An aggregate's position serves as its name.
std::string fieldName(const plan::Source& source, std::size_t position);

/// Writes the expressions of one SELECT. Throws Refusal.
class ExpressionWriter {
 public:
  /// Sets `compares_epcs` once it writes anything that depends on an EPC's identity.
  ExpressionWriter(const plan::Select& select, bool& compares_epcs)
      : select_(&select), compares_epcs_(&compares_epcs) {}

  /// A writer that finds the columns of `slots` in the table or pattern variable `table`.
  ExpressionWriter with(Slots slots, std::string_view table) const;

  Sql value(const Expression& expression) const;
  /// Of an EPC, for passing on.
  Sql identity(const Expression& expression) const;
  /// Equal in Flink when the values are equal to us, even as the key of a hash.
  Sql key(const Expression& expression) const;
  /// Text that is equal when all the values are, NULLs included.
  Sql groupKey(std::span<const Expression> expressions) const;
  std::vector<Sql> values(std::span<const Expression> expressions) const;

  Sql column(Slot slot, std::string_view field) const;
  Expression fieldOf(Slot slot, std::uint32_t position) const;

 private:
  using Write = Sql (ExpressionWriter::*)(const Expression&) const;

  Sql written(const Expression& expression) const;
  Sql choice(const Expression& expression, Write write) const;
  Sql comparison(const Expression& expression) const;
  Sql call(const Expression& call) const;
  Sql arithmetic(const Expression& call) const;
  Sql conversion(const Expression& call) const;
  Sql membership(const Expression& call) const;
  Sql like(const Expression& call) const;

  const plan::Select* select_;
  bool* compares_epcs_;
  std::map<Slot, std::string> tables_;
};

}  // namespace edge::rules::flink
