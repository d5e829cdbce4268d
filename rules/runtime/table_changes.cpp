#include "rules/runtime/table_changes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/convert.h"
#include "rules/plan/relations.h"

namespace edge::rules {
namespace {

using Fields = std::vector<Value>;
/// By column.
using Given = std::map<std::uint32_t, Value>;

Given convertMembers(std::span<const Member> members, const Schema& schema,
                     const Calendar& calendar) {
  Given given;
  for (const auto& [name, value] : members) {
    const std::uint32_t column = plan::columnOf(schema, {name});
    if (given.contains(column)) throw Error(quote(name) + " is given twice");
    try {
      given[column] = convert(value, schema.fields[column].type, calendar);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", quote(name), error.what()));
    }
  }
  return given;
}

Fields convertRow(std::span<const Member> members, const Given& where, const TableChange& change,
                  const plan::Table& table, const Calendar& calendar) {
  const std::vector<Field>& columns = table.schema.fields;
  const bool deletes = change.op == TableChange::Op::kDelete;
  Given given = convertMembers(members, table.schema, calendar);
  for (const auto& [column, value] : where) {
    const bool agrees = given.emplace(column, value).first->second == value;
    if (!agrees && !deletes) throw Error(quote(columns[column].name) + " differs from \"where\"");
  }
  Fields fields(columns.size());
  for (auto& [column, value] : given) fields[column] = std::move(value);
  for (std::uint32_t column = 0; column < columns.size(); ++column) {
    const bool is_needed = !deletes || std::ranges::count(table.key, column) > 0;
    if (is_needed && columns[column].required && fields[column].isNull()) {
      throw Error(quote(columns[column].name) + " is missing");
    }
  }
  return fields;
}

std::vector<Row*> rowsWith(const Given& where, const Table& table) {
  Columns columns;
  Fields values;
  for (const auto& [column, value] : where) {
    columns.push_back(column);
    values.push_back(value);
  }
  return table.findAll(columns, values);
}

void deleteRows(const std::vector<Fields>& rows, const Given& where, Table& table) {
  if (rows.empty() && !where.empty()) {
    for (Row* row : rowsWith(where, table)) table.remove(*row);
  }
  for (const Fields& fields : rows) {
    Row* row = table.findSame(fields);
    const auto agrees = [row](const auto& it) { return row->event.fields[it.first] == it.second; };
    if (row != nullptr && std::ranges::all_of(where, agrees)) table.remove(*row);
  }
}

/// `cleared` are the rows that go unless one of `rows` takes their place.
void writeRows(const std::vector<Fields>& rows, const std::vector<Row*>& cleared, Table& table) {
  std::unordered_set<const Row*> replaced;
  std::size_t added = 0;
  for (const Fields& fields : rows) {
    added += table.weightOfRow(fields);
    if (const Row* row = table.findSame(fields)) replaced.insert(row);
  }
  std::size_t freed = 0;
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): a sum has no order.
  for (const Row* row : replaced) freed += table.weightOfRow(row->event.fields);
  for (const Row* row : cleared) {
    if (!replaced.contains(row)) freed += table.weightOfRow(row->event.fields);
  }
  if (added > table.room() + freed) {
    throw Error(fmt::format("table {} would hold more than its MEMORY of {} KB",
                            quote(table.plan().schema.name), table.plan().memory >> 10));
  }
  for (Row* row : cleared) {
    if (!replaced.contains(row)) table.remove(*row);
  }
  for (const Fields& fields : rows) table.upsert(fields);
}

}  // namespace

void applyChange(const TableChange& change, Table& table, const Calendar& calendar) {
  const Given where = convertMembers(change.where, table.plan().schema, calendar);
  std::vector<Fields> rows;
  rows.reserve(change.rows.size());
  for (const std::vector<Member>& members : change.rows) {
    try {
      rows.push_back(convertRow(members, where, change, table.plan(), calendar));
    } catch (const Error& error) {
      throw Error(fmt::format("row {}: {}", rows.size() + 1, error.what()));
    }
  }
  if (change.op == TableChange::Op::kDelete) return deleteRows(rows, where, table);
  const bool replaces = change.op == TableChange::Op::kReplace;
  writeRows(rows, replaces ? rowsWith(where, table) : std::vector<Row*>(), table);
}

}  // namespace edge::rules
