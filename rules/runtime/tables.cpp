#include "rules/runtime/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/text.h"
#include "rules/runtime/table_changes.h"

namespace edge::rules {
namespace {

constexpr std::uint32_t kParentColumn = 1;

/// A user's table may have the name of a built-in one.
using TableName = std::pair<bool, std::string>;

/// Leaves out those of zones that no rule reads, as they are not kept up.
std::map<TableName, std::size_t> keptByName(const plan::Program& program) {
  std::map<TableName, std::size_t> kept;
  for (std::size_t id = 0; const plan::Table& plan : program.tables) {
    if (plan.writable || plan.is_read)
      kept[{id <= indexOf(plan::kContents), lowerCase(plan.schema.name)}] = id;
    ++id;
  }
  return kept;
}

}  // namespace

Tables::Tables(Services& services)
    : services_(services), dropped_(services.counters["rules.dropped.table_full"]) {
  for (const plan::Table& table : services.program.tables)
    tables_.emplace_back(table, services.timers);
  (*this)[plan::kContents].indexOn({kParentColumn});
}

std::vector<const Schema*> Tables::writable() const {
  std::vector<const Schema*> schemas;
  for (const Table& table : tables_) {
    if (table.plan().writable && !table.plan().hidden) schemas.push_back(&table.plan().schema);
  }
  return schemas;
}

plan::TableId Tables::idOf(std::string_view name) const {
  std::vector<std::string_view> names;
  for (std::size_t id = 0; id < tables_.size(); ++id) {
    const plan::Table& table = tables_[id].plan();
    if (table.hidden) continue;
    if (equalsIgnoringCase(table.schema.name, name)) return static_cast<plan::TableId>(id);
    names.push_back(table.schema.name);
  }
  throw Error(fmt::format("there is no table {}{}", quote(name), didYouMean(name, names)));
}

void Tables::apply(const TableChange& change) {
  Table& table = (*this)[idOf(change.table)];
  if (!table.plan().writable)
    throw Error(fmt::format("table {} cannot be written", quote(change.table)));
  applyChange(change, table, services_.calendar);
}

void Tables::upsertOrDrop(Table& table, std::span<const Value> fields, bool uncertain) {
  const bool is_first = table.refusedAt() == kLongAgo;
  if (table.tryUpsert(fields, uncertain)) return;
  dropped_.add();
  if (!is_first) return;
  services_.problems(fmt::format("table {} has used up its MEMORY of {} KB; new rows are dropped",
                                 table.plan().schema.name, table.plan().memory >> 10));
}

void Tables::pack(const Epc& parent, std::span<const Epc> children) {
  for (const Epc& child : children) {
    upsertOrDrop((*this)[plan::kContents], std::array{Value::ofEpc(child), Value::ofEpc(parent)});
  }
}

void Tables::unpack(const Epc& parent, std::span<const Epc> children) {
  Table& contents = (*this)[plan::kContents];
  const Value holder = Value::ofEpc(parent);
  if (children.empty()) {
    for (Row* row : contents.findAll({kParentColumn}, {&holder, 1})) contents.remove(*row);
  }
  for (const Epc& child : children) {
    Row* row = contents.findSame(std::array{Value::ofEpc(child), holder});
    if (row != nullptr && row->event.fields[kParentColumn] == holder) contents.remove(*row);
  }
}

void Tables::save(std::span<const Table* const> tables, ArchiveWriter& out) const {
  const auto kept = keptByName(services_.program);
  out(kept.size());
  for (const auto& entry : kept) {
    out(entry.first, tables[entry.second]->size());
    out.section([&](ArchiveWriter& section) { tables[entry.second]->save(section); });
  }
}

std::vector<std::string> Tables::restore(ArchiveReader& in) {
  auto unrestored = keptByName(services_.program);
  std::vector<std::string> warnings;
  for (std::size_t left = in.count(); left > 0; --left) {
    const auto name = in.next<TableName>();
    const auto rows = in.next<std::uint64_t>();
    ArchiveReader section = in.section();
    if (const auto table = unrestored.extract(name)) {
      tables_[table.mapped()].clear();
      std::string warning = tables_[table.mapped()].restore(section);
      if (!warning.empty()) warnings.push_back(std::move(warning));
    } else if (rows > 0 && !name.first) {
      warnings.push_back(fmt::format("table {} is no longer declared; its {} rows are dropped",
                                     name.second, rows));
    }
  }
  for (const auto& [name, table] : unrestored) {
    if (!name.first) continue;
    tables_[table].clear();
    warnings.push_back(
        fmt::format("no rule read table {} before, so it has only the tags that move from now on",
                    name.second));
  }
  return warnings;
}

}  // namespace edge::rules
