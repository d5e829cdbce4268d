#include "rules/plan/relations.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "rules/expression/function.h"

namespace edge::rules::plan {
namespace {

/// In the order of their ids.
std::vector<Table> builtInTables() {
  using namespace type;
  const auto table = [](Schema schema, Columns key, bool writable) {
    return Table{std::move(schema), std::move(key), kDefaultTableHistory, kDefaultTableMemory,
                 writable};
  };
  std::vector<Table> tables{
      table(
          {"presence", {{"epc", kEpc}, {"zone", kText}, {"since", kTime}, {"inferred", kBoolean}}},
          {0}, false),
      table({"stays", {{"epc", kEpc}, {"zone", kText}, {"arrived", kTime}, {"departed", kTime}}},
            {0, 1, 2}, false),
      table({"contents", {{"child", kEpc, true}, {"parent", kEpc, true}}}, {0}, true)};
  for (Table& each : tables) {
    if (!each.writable) each.feeds = {stream::kArrival, stream::kDeparture};
  }
  return tables;
}

Schema declaredSchema(const syntax::Declaration& declaration) {
  if (declaration.columns.size() > kMostColumns) {
    throw Error(declaration.name.where,
                fmt::format("there are more than {} columns", kMostColumns));
  }
  Schema schema{declaration.name.text};
  for (const auto& [name, type, required] : declaration.columns) {
    if (schema.find(name.text)) throw Error(name.where, quote(name.text) + " is declared twice");
    schema.fields.push_back({name.text, type, required});
  }
  return schema;
}

void checkStream(const syntax::Declaration& declaration) {
  if (!declaration.key.empty()) {
    throw Error(declaration.key[0].where, "only a table has a PRIMARY KEY");
  }
  for (const syntax::Column& column : declaration.columns) {
    if (!isEventField(column.name.text)) continue;
    throw Error(column.name.where,
                fmt::format("every event has {} already; leave it out, or choose another name",
                            quote(column.name.text)));
  }
}

/// In lower case, having checked that none is used twice.
std::map<std::string, const Location*> declaredNames(const syntax::Script& script) {
  std::map<std::string, const Location*> taken;
  const auto take = [&](const syntax::Name& name) {
    const auto [first, is_new] = taken.emplace(lowerCase(name.text), &name.where);
    if (is_new) return;
    throw Error(name.where, fmt::format("the name {} is also used at {}:{}", quote(name.text),
                                        first->second->source->name, first->second->line));
  };
  for (const syntax::Declaration& stream : script.streams) take(stream.name);
  for (const syntax::Declaration& table : script.tables) take(table.name);
  for (const syntax::Rule& rule : script.rules) take(rule.name);
  return taken;
}

}  // namespace

bool isBuiltInTable(std::string_view name) {
  return std::ranges::any_of(builtInTables(), [name](const Table& table) {
    return equalsIgnoringCase(table.schema.name, name);
  });
}

Relations::Relations(const syntax::Script& script, Catalog& catalog, Program& program)
    : catalog_(catalog), program_(program) {
  for (Table& table : builtInTables()) addTable(std::move(table));
  for (const auto& [name, where] : declaredNames(script)) {
    if (const auto built_in = tables_.extract(name)) (*this)[built_in.mapped()].hidden = true;
  }
  for (const syntax::Declaration& stream : script.streams) {
    checkStream(stream);
    catalog_.add(declaredSchema(stream));
  }
  for (const syntax::Declaration& table : script.tables) declareTable(table);
}

void Relations::addTable(Table table) {
  tables_.insert_or_assign(lowerCase(table.schema.name), TableId{program_.tables.size()});
  program_.tables.push_back(std::move(table));
}

void Relations::declareTable(const syntax::Declaration& declaration) {
  Table table{declaredSchema(declaration), {}, declaration.history, declaration.memory};
  for (const syntax::Name& name : declaration.key) {
    const std::uint32_t column = columnOf(table.schema, name);
    if (std::ranges::count(table.key, column) > 0) {
      throw Error(name.where, quote(name.text) + " is in the key twice");
    }
    table.key.push_back(column);
    table.schema.fields[column].required = true;
  }
  table.has_declared_key = !table.key.empty();
  if (table.key.empty()) {
    table.key.resize(table.schema.fields.size());
    std::iota(table.key.begin(), table.key.end(), 0U);
  }
  if (declaration.file) {
    if (declaration.file->text.empty()) throw Error(declaration.file->where, "this names no file");
    table.path = declaration.file->text;
    table.path_where = declaration.file->where;
  }
  addTable(std::move(table));
}

std::variant<StreamId, TableId> Relations::find(const syntax::Name& name) const {
  if (const auto table = tables_.find(lowerCase(name.text)); table != tables_.end()) {
    return table->second;
  }
  if (const auto stream = catalog_.find(name.text)) return *stream;
  std::vector<std::string> names = catalog_.names();
  for (const Table& table : program_.tables) names.push_back(table.schema.name);
  throw Error(name.where, fmt::format("there is no stream, rule or table {}{}", quote(name.text),
                                      didYouMean(name.text, names)));
}

TableId Relations::findWritableTable(const syntax::Name& name) const {
  const auto found = tables_.find(lowerCase(name.text));
  if (found == tables_.end()) {
    std::vector<std::string> names;
    names.reserve(program_.tables.size());
    for (const Table& table : program_.tables) names.push_back(table.schema.name);
    throw Error(name.where, fmt::format("there is no table {}{}", quote(name.text),
                                        didYouMean(name.text, names)));
  }
  if (!program_.tables[indexOf(found->second)].writable) {
    throw Error(name.where,
                quote(name.text) + " follows arrivals and departures, and cannot be written");
  }
  return found->second;
}

bool isEventField(std::string_view name) {
  return std::ranges::any_of(std::array{"time", "start", "end", "uncertain", "stream"},
                             [name](const char* field) { return equalsIgnoringCase(name, field); });
}

std::uint32_t columnOf(const Schema& schema, const syntax::Name& name) {
  if (const auto position = schema.find(name.text)) return static_cast<std::uint32_t>(*position);
  std::vector<std::string> names;
  names.reserve(schema.fields.size());
  for (const Field& field : schema.fields) names.push_back(field.name);
  throw Error(name.where, fmt::format("{} has no field {}{}", quote(schema.name), quote(name.text),
                                      didYouMean(name.text, names)));
}

}  // namespace edge::rules::plan
