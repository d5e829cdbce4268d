#pragma once

#include <vector>

#include "rules/plan/joins.h"
#include "rules/plan/query_scope.h"

namespace edge::rules::plan {

/// Plans one SELECT of a rule, in two parts: its actions come between, because they can ask for
/// more columns and aggregates. Everything here throws Error.
class SelectPlanner {
 public:
  SelectPlanner(const syntax::Select& written, Relations& relations, Checker& checker,
                Select& select);

  /// One for each of the columns that the rule shows.
  const std::vector<Field>& fields() const { return fields_; }

  /// Adds a column that only actions see, and gives what reads it from the finished row.
  Expression addHiddenColumn(const syntax::Expression& written);

  void finish();

 private:
  void planSources();
  void planAfterPattern(std::vector<Joined> relations, Expressions terms);
  void planAfterStream(std::vector<Joined> relations, Expressions terms);
  void checkItem(const syntax::SelectItem& item);
  bool takeEventField(std::string_view name, const syntax::SelectItem& item);
  void addColumn(Expression value, const std::string& name, bool name_is_given);
  void checkAlarm(const syntax::Alarm& written);
  void planGrouping();
  void planDistinct();

  const syntax::Select& written_;
  Select& select_;
  Planning planning_;
  QueryScope scope_;
  std::vector<Field> fields_;
};

/// For how long a row of `select` hides an equal one under DISTINCT or UNION.
Duration duplicateHorizon(const Select& select);

}  // namespace edge::rules::plan
