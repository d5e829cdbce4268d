#include "store/journal.h"

#include <algorithm>

#include "store/tables.h"

namespace edge::store {
namespace {

/// Chunks are joined up to this size, which keeps a search by time and retention fine-grained.
constexpr std::size_t kJoinedRowBytes = std::size_t{64} << 10;
/// A gap in the journal ages what came before by at most this part of the limit. A clock that jumps
/// by years therefore costs a tenth of the history, and one that jumps back costs nothing.
constexpr int kGapsPerAge = 10;
/// Retention removes this part of a limit beyond what it must, so that few commits pay for it.
constexpr int kTrimsPerLimit = 64;

}  // namespace

JournalState JournalState::load(Database& database) {
  JournalIndex index(database);
  JournalState state{.oldest = index.oldest(), .snapshot = SnapshotHead::load(database)};
  state.newest = index.newest().value_or(JournalRow{});
  state.newest.id = std::max(state.newest.id, state.snapshot.journal);
  const auto uncovered = index.atOrAfter(state.snapshot.journal + 1);
  state.snapshot_at_byte = uncovered ? uncovered->bytes_before : state.newest.bytesAfter();
  return state;
}

std::int64_t JournalState::historyBytes() const {
  return oldest ? std::max<std::int64_t>(snapshot_at_byte - oldest->bytes_before, 0) : 0;
}

std::int64_t JournalState::stateBytes() const {
  return std::max<std::int64_t>(snapshot.size, 0) + bytesSinceSnapshot();
}

std::optional<TimeSpan> JournalState::span() const {
  if (!oldest) return std::nullopt;
  return TimeSpan{oldest->first, newest.last};
}

bool JournalState::isTooOld(const Limits& limits) const {
  const Duration grace = limits.history_age / kTrimsPerLimit;
  return oldest && newest.running_time - oldest->running_time > limits.history_age + grace;
}

bool JournalState::isTooLarge(const Limits& limits) const {
  return oldest && newest.bytesAfter() - oldest->bytes_before > limits.history_bytes;
}

void verifyState(Database& database) {
  const SnapshotHead head = SnapshotHead::load(database);
  readSnapshot(database, head, [](std::string_view /*part*/) {});
  Statement select(database, kJournalTable.select("WHERE id > ? ORDER BY id"));
  std::int64_t expected = head.journal;
  for (auto rows = select.query(head.journal); rows.next();) {
    if (!isIntact(rows) || rows.integer(1) != ++expected) {
      database.failAsDamaged("the journal after the snapshot is not whole");
    }
  }
}

Journal::Journal(Database& database, JournalState& state)
    : database_(database),
      state_(state),
      index_(database),
      insert_(database, kJournalTable.insert()),
      remove_(database, "DELETE FROM journal WHERE id < ?") {}

void Journal::add(std::span<const Batch> batches, const Limits& limits) {
  std::size_t covered = batches.size();
  while (covered > 0 && !batches[covered - 1].snapshot) --covered;
  addChunks(batches.first(covered), limits);
  if (covered > 0) {
    if (const auto& snapshot = batches[covered - 1].snapshot) {
      state_.snapshot = {state_.snapshot.id + 1, state_.newest.id, snapshot->time,
                         std::ssize(snapshot->bytes)};
      state_.snapshot_at_byte = state_.newest.bytesAfter();
      writeSnapshot(database_, state_.snapshot, snapshot->bytes);
    }
  }
  addChunks(batches.subspan(covered), limits);
}

void Journal::addChunks(std::span<const Batch> batches, const Limits& limits) {
  std::optional<JournalChunk> row;
  for (const Batch& batch : batches) {
    if (!batch.journal) continue;
    const JournalChunk& chunk = *batch.journal;
    if (row && !chunk.has_checkpoint && row->bytes.size() + chunk.bytes.size() <= kJoinedRowBytes) {
      row->last = chunk.last;
      row->bytes += chunk.bytes;
      continue;
    }
    if (row) addRow(*row, limits);
    row = chunk;
  }
  if (row) addRow(*row, limits);
}

void Journal::addRow(const JournalChunk& chunk, const Limits& limits) {
  const JournalRow& before = state_.newest;
  const Duration gap =
      std::clamp(chunk.last - before.last, Duration{}, limits.history_age / kGapsPerAge);
  const JournalRow row{.id = before.id + 1,
                       .first = chunk.first,
                       .last = chunk.last,
                       .checkpoint = chunk.has_checkpoint ? before.id + 1 : before.checkpoint,
                       .running_time = before.running_time + gap,
                       .bytes_before = before.bytesAfter(),
                       .size = std::ssize(chunk.bytes)};
  insert_.run(row.id, row.first, row.last, row.checkpoint, row.running_time.count(),
              row.bytes_before, Blob{chunk.bytes});
  state_.newest = row;
  if (!state_.oldest) state_.oldest = row;
}

void Journal::trim(const Limits& limits, std::int64_t most_bytes) {
  if (!state_.oldest || state_.oldest->id > state_.snapshot.journal) return;
  std::int64_t first_kept = 0;
  if (state_.isTooOld(limits)) {
    const Duration since = state_.newest.running_time - limits.history_age;
    first_kept =
        index_.firstThat([since](const JournalRow& row) { return row.running_time >= since; });
  }
  if (state_.isTooLarge(limits)) {
    const std::int64_t size = state_.historyBytes() + state_.bytesSinceSnapshot();
    const std::int64_t kept = limits.history_bytes - limits.history_bytes / kTrimsPerLimit;
    first_kept = std::max(first_kept, firstRowAfterBytes(size - kept));
  }
  if (first_kept > 0) removeBefore(std::min(first_kept, firstRowAfterBytes(most_bytes)));
}

bool Journal::removeHistory(std::int64_t bytes) {
  if (!state_.oldest || state_.oldest->id > state_.snapshot.journal) return false;
  removeBefore(firstRowAfterBytes(bytes));
  return true;
}

std::int64_t Journal::firstRowAfterBytes(std::int64_t bytes) {
  const std::int64_t start = state_.oldest.value_or(JournalRow{}).bytes_before + bytes;
  return index_.firstThat([start](const JournalRow& row) { return row.bytes_before >= start; });
}

void Journal::removeBefore(std::int64_t id) {
  // At least one row goes, so that callers make progress whatever the numbers in the rows are.
  id = std::max(id, state_.oldest.value_or(JournalRow{}).id + 1);
  remove_.run(std::min(id, state_.snapshot.journal + 1));
  if (database_.changedRows() == 0) database_.failAsDamaged("the journal is out of order");
  state_.oldest = index_.oldest();
}

}  // namespace edge::store
