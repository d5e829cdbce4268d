#include "store/history_reader.h"

#include <algorithm>

#include "store/format.h"
#include "store/journal.h"
#include "store/tables.h"

namespace edge::store {
namespace {

/// How much one short read transaction takes.
constexpr std::size_t kFetchBytes = std::size_t{512} << 10;
constexpr std::int64_t kFirstFormatWithJournal = 2;

}  // namespace

std::optional<JournalChunk> HistoryReader::Chunks::next() {
  while (fetched_.empty() && low_ <= high_) fetch();
  if (fetched_.empty()) return std::nullopt;
  JournalChunk chunk = std::move(fetched_.front());
  fetched_.pop_front();
  return chunk;
}

void HistoryReader::Chunks::fetch() {
  Statement select(*database_,
                   kJournalTable.select(backwards_ ? "WHERE id BETWEEN ? AND ? ORDER BY id DESC"
                                                   : "WHERE id BETWEEN ? AND ? ORDER BY id"));
  auto rows = select.query(low_, high_);
  for (std::size_t taken = 0; taken < kFetchBytes;) {
    if (!rows.next()) {
      missed_ += high_ - low_ + 1;
      low_ = high_ + 1;
      return;
    }
    const std::int64_t id = rows.integer(1);
    if (!isIntact(rows) || id < low_ || id > high_) continue;
    missed_ += backwards_ ? high_ - id : id - low_;
    (backwards_ ? high_ : low_) = backwards_ ? id - 1 : id + 1;
    fetched_.push_back(
        {rows.time(2), rows.time(3), rows.integer(4) == id, std::string(rows.text(7))});
    taken += sizeof(JournalChunk) + fetched_.back().bytes.size();
  }
}

HistoryReader::HistoryReader(const Address& address) {
  if (!fileExists(address.file(), address.vfs)) return;
  Database database(address.file(), Database::Access::kRead, address.vfs);
  if (checkFormat(database) < kFirstFormatWithJournal) return;
  database.execute("PRAGMA cache_size = 64; PRAGMA cell_size_check = ON");
  database_ = std::move(database);
}

std::optional<Snapshot> HistoryReader::latestSnapshot() {
  if (!database_) return std::nullopt;
  const Transaction view(*database_, Database::Access::kRead);
  const SnapshotHead head = SnapshotHead::load(*database_);
  snapshot_ = head;
  if (!head.hasState()) return std::nullopt;
  Snapshot snapshot{.time = head.time};
  snapshot.bytes.reserve(static_cast<std::size_t>(head.size));
  readSnapshot(*database_, head, [&snapshot](std::string_view part) { snapshot.bytes += part; });
  return snapshot;
}

HistoryReader::Chunks HistoryReader::afterSnapshot() {
  if (!database_) return {};
  const Transaction view(*database_, Database::Access::kRead);
  const SnapshotHead head = snapshot_ ? *snapshot_ : SnapshotHead::load(*database_);
  return head.isLost() ? Chunks() : startingAt(head.journal + 1);
}

HistoryReader::Chunks HistoryReader::from(Time time, Start start) {
  if (!database_) return {};
  const Transaction view(*database_, Database::Access::kRead);
  JournalIndex index(*database_);
  std::int64_t id = index.firstThat([time](const JournalRow& row) { return row.last >= time; });
  if (start == Start::kAtCheckpoint) {
    // Several rows can hold `time`, and none of them may be passed over.
    const auto reached = index.atOrAfter(id);
    const auto row = reached && reached->first <= time ? reached : index.atOrBefore(id - 1);
    id = std::max(row ? row->checkpoint : 0, index.oldest().value_or(JournalRow{.id = 1}).id);
  }
  return startingAt(id);
}

HistoryReader::Chunks HistoryReader::newestFirst(Time until) {
  Chunks chunks = from(kLongAgo);
  if (database_ && until != kNever) {
    const Transaction view(*database_, Database::Access::kRead);
    const auto is_later = [until](const JournalRow& row) { return row.first > until; };
    chunks.high_ = JournalIndex(*database_).firstThat(is_later) - 1;
  }
  chunks.backwards_ = true;
  return chunks;
}

std::optional<TimeSpan> HistoryReader::span() {
  if (!database_) return std::nullopt;
  const Transaction view(*database_, Database::Access::kRead);
  return JournalState::load(*database_).span();
}

HistoryReader::Chunks HistoryReader::startingAt(std::int64_t id) {
  Chunks chunks;
  if (!database_) return chunks;
  chunks.database_ = &*database_;
  chunks.low_ = id;
  chunks.high_ = JournalIndex(*database_).newest().value_or(JournalRow{}).id;
  return chunks;
}

}  // namespace edge::store
