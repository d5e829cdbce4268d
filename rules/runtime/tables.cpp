#include "rules/runtime/tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "rules/runtime/table_changes.h"

namespace edge::rules {
namespace {

constexpr std::uint32_t kParentColumn = 1;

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

void Tables::apply(const TableChange& change) {
  std::vector<std::string_view> names;
  for (Table& table : tables_) {
    const plan::Table& plan = table.plan();
    if (plan.hidden) continue;
    if (equalsIgnoringCase(plan.schema.name, change.table)) {
      if (!plan.writable)
        throw Error(fmt::format("table {} cannot be written", quote(change.table)));
      return applyChange(change, table);
    }
    names.push_back(plan.schema.name);
  }
  throw Error(
      fmt::format("there is no table {}{}", quote(change.table), didYouMean(change.table, names)));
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

std::size_t Tables::stateSize() const {
  std::size_t total = 0;
  for (const Table& table : tables_) total += table.stateSize();
  return total;
}

}  // namespace edge::rules
