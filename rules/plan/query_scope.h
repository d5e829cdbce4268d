#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "rules/plan/checker.h"
#include "rules/plan/plan.h"
#include "rules/plan/relations.h"

namespace edge::rules::plan {

/// What a SELECT and its subqueries share while they are planned.
struct Planning {
  Relations& relations;
  Checker& checker;
  Select& select;
  std::uint32_t nested_values = 0;
};

/// Where in a query an expression stands, which decides what it may use.
enum class Clause {
  /// Sees single rows: ON, WHERE, GROUP BY, and the argument of an aggregate.
  kRow,
  kSelect,
  /// HAVING, RAISE WHEN and actions, where a column's name comes before a field's.
  kResult,
};

/// The names of one SELECT or subquery. Everything here throws Error.
class QueryScope final : public Scope {
 public:
  QueryScope(Planning& planning, const syntax::Select& written, QueryScope* outer)
      : planning_(planning), written_(written), outer_(outer) {}

  Planning& planning() { return planning_; }
  Source& operator[](Slot slot) { return planning_.select.sources[slot]; }

  /// Its own expressions see the sources before it.
  Slot addRelation(const syntax::Relation& relation);
  Slot addStep(const syntax::PatternNode& step);
  /// From here on its fields cannot be named, and `why` tells a user who tries.
  void hide(Slot slot, std::string_view why);
  /// Lets fields of BY stand without an alias, and aggregates cover steps.
  void setPattern(const Pattern& pattern) { pattern_ = &pattern; }

  /// Only after the last source is added.
  void enter(Clause clause) {
    clause_ = clause;
    columns_in_sight_ = written_.items;
  }
  Expression checkColumn(const syntax::SelectItem& item);
  Expression check(const syntax::Expression& written) {
    return planning_.checker.check(written, *this);
  }
  Expressions checkTerms(const syntax::Expression& written) {
    return planning_.checker.checkTerms(written, *this);
  }

  Expression name(const syntax::Expression& name) override;
  Expression aggregate(const syntax::Expression& call) override;
  Expression subquery(const syntax::Expression& written) override;

  /// The fields that `*` or `alias.*` stands for.
  Expressions expand(const syntax::Expression& star);
  /// True when a source has a field of this name besides those that every event has.
  bool hasField(std::string_view name);

  /// The aggregates met so far, with room for GROUP BY.
  Grouping& grouping() { return grouping_; }
  Slots ownSlots() const { return own_; }
  /// All that it and its subqueries named of the queries around it.
  const Expression& outerUse() const { return outer_use_; }

 private:
  struct Visible {
    Slot slot;
    std::string_view hidden_because;
  };

  Slot addSource(Source source);
  Slot newSlot(Source source);
  std::optional<Expression> lookUp(const syntax::Expression& name);
  std::optional<Expression> qualifiedField(const syntax::Expression& name);
  std::optional<Expression> bareField(const syntax::Expression& name);
  std::optional<Expression> sharedField(const syntax::Expression& name);
  std::optional<Expression> column(const syntax::Expression& name);
  std::optional<Expression> fieldOf(Slot slot, std::string_view name, const Location& where);
  const Visible* withAlias(std::string_view alias);
  [[noreturn]] void refuseName(const syntax::Expression& name);

  std::uint32_t addToGrouping(Aggregate aggregate, const Location& where);
  std::optional<Slot> stepCountedBy(const syntax::Expression& call);
  std::optional<Slot> stepCoveredBy(const Aggregate& aggregate, const Location& where);

  Planning& planning_;
  const syntax::Select& written_;
  QueryScope* outer_;
  std::vector<Visible> visible_;
  Slots own_ = 0;
  const Pattern* pattern_ = nullptr;
  Clause clause_ = Clause::kRow;
  std::span<const syntax::SelectItem> columns_in_sight_;
  bool in_aggregate_ = false;
  Grouping grouping_;
  Expression outer_use_;
};

/// The field that every event has by this name, as `slot` holds it.
std::optional<Expression> eventField(Slot slot, std::string_view name, const Location& where);

/// Plans a subquery, or `x IN` one, and gives what stands for its value.
Expression planSubquery(const syntax::Expression& written, QueryScope& outer);

}  // namespace edge::rules::plan
