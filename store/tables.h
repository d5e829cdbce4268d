#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "store/sqlite.h"

namespace edge::store {

/// A table of today's format. Each row ends with the checksum of the table's name and the row's
/// other columns, since SQLite notices damage to its trees but not to the values in them.
struct Table {
  std::string_view name;
  std::string_view columns;

  std::size_t width() const;
  /// Takes a value for each column, and adds the checksum.
  std::string insert(std::string_view verb = "INSERT") const;
  /// Gives the answer for isIntact(), and then the columns.
  std::string select(std::string_view clauses) const;
};

inline bool isIntact(const Statement::Rows& rows) { return rows.integer(0) != 0; }

inline constexpr Table kAgentTable{"agent", "id, last_sequence"};
inline constexpr Table kPositionTable{"position", "uplink, sequence"};
inline constexpr Table kOutboxTable{
    "outbox", "sequence, time, type, name, namespaces, body, clock_unset, only_for"};
inline constexpr Table kSetAsideTable{
    "set_aside", "id, time, uplink, sequence, reason, type, name, namespaces, body"};
inline constexpr Table kJournalTable{
    "journal", "id, first, last, checkpoint, running_time, bytes_before, bytes"};
inline constexpr Table kSnapshotTable{"snapshot", "id, journal, time, size"};
inline constexpr Table kSnapshotPartTable{"snapshot_part", "id, bytes"};

inline constexpr std::array kTables{&kOutboxTable,       &kJournalTable,  &kSetAsideTable,
                                    &kSnapshotPartTable, &kSnapshotTable, &kPositionTable,
                                    &kAgentTable};

/// Throws Damage unless SQLite's trees and every checksum are right.
void verifyAllRows(Database& database);

}  // namespace edge::store
