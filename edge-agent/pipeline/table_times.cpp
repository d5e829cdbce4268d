#include "edge-agent/pipeline/table_times.h"

#include <algorithm>
#include <limits>

namespace edge {
namespace {

bool holdsTimes(const Field& field) {
  return field.type.kind == Kind::kTime || field.type.item == Kind::kTime;
}

Value inUtc(const Value& value, const Calendar& calendar) {
  if (value.kind() == Kind::kTime) return Value::ofTime(calendar.toUtc(value.time()));
  if (value.kind() != Kind::kList) return value;
  std::vector<Value> items;
  for (const Value& item : value.list()) items.push_back(inUtc(item, calendar));
  return Value::ofList(std::move(items));
}

}  // namespace

std::vector<TableChange> tablesOfGivenTimes(const rules::Engine& engine, const Calendar& calendar) {
  std::vector<TableChange> changes;
  for (const Schema* table : engine.tables()) {
    if (std::ranges::none_of(table->fields, holdsTimes) || engine.insertsInto(*table)) continue;
    TableChange change{.table = table->name, .op = TableChange::Op::kReplace};
    for (const auto& row :
         engine.tableRows(table->name, 0, std::numeric_limits<std::size_t>::max())) {
      std::vector<Member>& members = change.rows.emplace_back();
      for (std::size_t column = 0; column < row.size(); ++column) {
        members.push_back({table->fields[column].name, inUtc(row[column], calendar)});
      }
    }
    if (!change.rows.empty()) changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace edge
