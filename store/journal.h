#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "store/batch.h"
#include "store/health.h"
#include "store/journal_index.h"
#include "store/limits.h"
#include "store/snapshots.h"
#include "store/sqlite.h"

namespace edge::store {

/// The journal up to the snapshot is history, which may be removed. The rest is part of the state.
struct JournalState {
  static JournalState load(Database& database);

  std::int64_t historyBytes() const;
  std::int64_t bytesSinceSnapshot() const { return newest.bytesAfter() - snapshot_at_byte; }
  std::int64_t stateBytes() const;
  std::optional<TimeSpan> span() const;

  /// Whether the oldest row is past the limit of age, or of size.
  bool isTooOld(const Limits& limits) const;
  bool isTooLarge(const Limits& limits) const;

  std::optional<JournalRow> oldest;
  /// The row that the next one follows, even if it has been removed.
  JournalRow newest;
  SnapshotHead snapshot;
  std::int64_t snapshot_at_byte = 0;
};

/// Throws Damage unless the snapshot and all the journal after it are whole.
void verifyState(Database& database);

/// Changes the journal and the snapshot, and `state` with them. Use it inside a transaction.
class Journal {
 public:
  Journal(Database& database, JournalState& state);

  /// Adds the batches' chunks, in as few rows as it may, and the last of their snapshots.
  void add(std::span<const Batch> batches, const Limits& limits);

  /// Removes history that is past the limits, but not much more than `most_bytes` of it.
  void trim(const Limits& limits, std::int64_t most_bytes);

  /// Removes at least `bytes` of the oldest history, or all of it. False if there was none.
  bool removeHistory(std::int64_t bytes);

 private:
  void addChunks(std::span<const Batch> batches, const Limits& limits);
  void addRow(const JournalChunk& chunk, const Limits& limits);
  std::int64_t firstRowAfterBytes(std::int64_t bytes);
  void removeBefore(std::int64_t id);

  Database& database_;
  JournalState& state_;
  JournalIndex index_;
  Statement insert_;
  Statement remove_;
};

}  // namespace edge::store
