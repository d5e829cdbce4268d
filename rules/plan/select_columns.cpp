// How a SelectPlanner names its columns.

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "rules/plan/select_planner.h"

namespace edge::rules::plan {
namespace {

/// "" when it has no name of its own.
std::string naturalName(const syntax::Expression& written) {
  using enum syntax::Expression::Form;
  if (written.form == kCall) return lowerCase(written.name);
  return written.form == kName ? written.name : "";
}

void checkColumnCount(const Select& select, const Location& where) {
  if (select.columns.size() < kMostColumns) return;
  throw Error(where, fmt::format("a rule has at most {} columns", kMostColumns));
}

}  // namespace

void SelectPlanner::checkItem(const syntax::SelectItem& item) {
  if (item.value.form == syntax::Expression::Form::kStar) {
    for (Expression& field : scope_.expand(item.value)) {
      const std::string name = scope_[field.slot].schema->fields[field.position].name;
      addColumn(std::move(field), name, false);
    }
    return;
  }
  std::string name = item.alias ? item.alias->text : naturalName(item.value);
  if (takeEventField(name, item)) return;
  Expression value = scope_.checkColumn(item);
  if (!item.alias && value.op == Expression::Op::kField && scope_[value.slot].schema != nullptr &&
      item.value.form == syntax::Expression::Form::kName) {
    name = scope_[value.slot].schema->fields[value.position].name;
  }
  addColumn(std::move(value), name, item.alias.has_value());
}

bool SelectPlanner::takeEventField(std::string_view name, const syntax::SelectItem& item) {
  if (!isEventField(name)) return false;
  const syntax::Expression& value = item.value;
  const bool is_itself = value.form == syntax::Expression::Form::kName &&
                         equalsIgnoringCase(value.name, name) &&
                         !equalsIgnoringCase(name, "stream");
  // The row has it anyway.
  if (is_itself && value.qualifier.empty() && !scope_.hasField(name)) return true;
  Expression checked = scope_.checkColumn(item);
  // A table's column: addColumn() finds it another name.
  if (!item.alias && checked.op == Expression::Op::kField) return false;
  const bool is_start = equalsIgnoringCase(name, "start");
  if (is_start || equalsIgnoringCase(name, "end")) {
    std::optional<Expression>& replaced = is_start ? select_.start : select_.end;
    if (replaced)
      throw Error(value.where, quote(name) + " is given twice; name one of them with AS");
    replaced = planning_.checker.typing().coerce(std::move(checked), type::kTime, quote(name));
    return true;
  }
  if (!item.alias) return false;
  throw Error(item.alias->where,
              fmt::format("every row has {} already; choose another name", quote(name)));
}

void SelectPlanner::addColumn(Expression value, const std::string& name, bool name_is_given) {
  checkColumnCount(select_, value.where);
  const auto is_taken = [this](std::string_view candidate) {
    return isEventField(candidate) || std::ranges::any_of(fields_, [&](const Field& field) {
             return equalsIgnoringCase(field.name, candidate);
           });
  };
  if (name_is_given && is_taken(name)) {
    throw Error(value.where, fmt::format("there are two columns called {}", quote(name)));
  }
  Field field{name.empty() ? fmt::format("column_{}", fields_.size() + 1) : name, value.type};
  const bool is_of_source = value.operands.empty() && value.reads == only(value.slot) &&
                            scope_[value.slot].schema != nullptr;
  if (is_of_source && value.op == Expression::Op::kField) {
    field.sparse = scope_[value.slot].schema->fields[value.position].sparse;
  }
  if (is_of_source && is_taken(field.name)) field.name = scope_[value.slot].alias + "_" + name;
  const std::string stem = field.name;
  for (int number = 2; is_taken(field.name); ++number)
    field.name = fmt::format("{}_{}", stem, number);
  fields_.push_back(std::move(field));
  select_.columns.push_back(std::move(value));
}

Expression SelectPlanner::addHiddenColumn(const syntax::Expression& written) {
  Expression value = scope_.check(written);
  const std::string label = describe(value);
  const auto same = std::ranges::find_if(select_.columns, [&](const Expression& column) {
    return column.op == Expression::Op::kField && column.slot == value.slot &&
           column.label == label;
  });
  Expression column{.op = Expression::Op::kField,
                    .type = value.type,
                    .slot = kResultSlot,
                    .position = static_cast<std::uint32_t>(same - select_.columns.begin()),
                    .reads = only(kResultSlot),
                    .label = label,
                    .where = written.where};
  if (same == select_.columns.end()) {
    checkColumnCount(select_, written.where);
    select_.columns.push_back(std::move(value));
  }
  return column;
}

}  // namespace edge::rules::plan
