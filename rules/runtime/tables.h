#pragma once

#include <deque>
#include <memory>
#include <span>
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

  /// Those that apply() takes.
  std::vector<const Schema*> writable() const;
  /// Throws Error, without a location, and changes nothing when any part of `change` is wrong.
  void apply(const TableChange& change);

  /// For a row that comes from within: when there is no room it is counted, and the first is told.
  void upsertOrDrop(Table& table, std::span<const Value> fields, bool uncertain = false);

  void pack(const Epc& parent, std::span<const Epc> children);
  /// No children means all that the parent holds.
  void unpack(const Epc& parent, std::span<const Epc> children);

  std::size_t stateSize() const;

 private:
  Services& services_;
  std::deque<Table> tables_;
  Counter& dropped_;
};

}  // namespace edge::rules
