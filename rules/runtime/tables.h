#pragma once

#include <deque>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/table_change.h"
#include "rules/runtime/services.h"
#include "rules/runtime/table.h"

namespace edge::rules {

/// All the tables of one engine.
class Tables {
 public:
  explicit Tables(Services& services);

  Table& operator[](plan::TableId table) { return tables_[indexOf(table)]; }

  const std::deque<Table>& all() const { return tables_; }
  /// Throws Error when there is none.
  plan::TableId idOf(std::string_view name) const;

  /// Those that apply() takes.
  std::vector<const Schema*> writable() const;
  /// Throws Error, without a location, and changes nothing when any part of `change` is wrong.
  void apply(const TableChange& change);

  /// For a row that comes from within: when there is no room it is counted, and the first is told.
  void upsertOrDrop(Table& table, std::span<const Value> fields, bool uncertain = false);

  void pack(const Epc& parent, std::span<const Epc> children);
  /// No children means all that the parent holds.
  void unpack(const Epc& parent, std::span<const Epc> children);

  /// `tables` has each table, in order, from whichever Tables holds its rows.
  void save(std::span<const Table* const> tables, ArchiveWriter& out) const;
  /// Replaces all rows, without calling a watcher. Gives warnings of what was not kept.
  std::vector<std::string> restore(ArchiveReader& in);

 private:
  Services& services_;
  std::deque<Table> tables_;
  Counter& dropped_;
};

}  // namespace edge::rules
