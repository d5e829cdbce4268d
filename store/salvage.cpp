#include "store/salvage.h"

#include <algorithm>

#include "store/format.h"
#include "store/words.h"

namespace edge::store {
namespace {

/// A letter for each field: null, integer, text or blob.
std::string shapeOf(const std::vector<Field>& fields) {
  std::string shape;
  for (const Field& field : fields) shape += std::string_view("nitb").at(field.index());
  return shape;
}

/// The table that a row is from, or null if it is damaged. Leaves just its columns in `fields`.
const Table* recognize(std::int64_t rowid, std::vector<Field>& fields) {
  const std::string shape = shapeOf(fields);
  // SQLite keeps a primary key beside the record.
  if (shape.front() == 'n') fields.front() = rowid;
  // Rows written in format 1 have no checksum.
  if (shape == "nititittt" || shape == "ninntittt") return &kSetAsideTable;
  if (shape == "niittt") {
    fields.insert(fields.end(), {std::int64_t{0}, std::string_view()});
    return &kOutboxTable;
  }
  if (shape.back() != 'i') return nullptr;
  const auto checksum = std::get<std::int64_t>(fields.back());
  fields.pop_back();
  const auto* const found = std::ranges::find_if(kTables, [&](const Table* table) {
    return fields.size() == table->width() && checksumOf(table->name, fields) == checksum;
  });
  return found == kTables.end() ? nullptr : *found;
}

// A checksum does not tell text from a blob.
std::string_view textIn(const Field& field) {
  if (const auto* blob = std::get_if<Blob>(&field)) return blob->bytes;
  const auto* text = std::get_if<std::string_view>(&field);
  return text != nullptr ? *text : "";
}

std::int64_t numberIn(const Field& field) {
  const auto* number = std::get_if<std::int64_t>(&field);
  return number != nullptr ? *number : 0;
}

}  // namespace

Salvage::Salvage(const Address& address, std::string_view agent_id,
                 const std::optional<Contents>& known)
    : pages_(address) {
  const std::string file = address.file().string();
  const std::string header = pages_.read(1);
  refuseNewerFormat(file, bigEndianAt(header, 68), bigEndianAt(header, 60));
  for (const std::uint32_t page : pages_.inUse()) survey(page, file, agent_id);
  for (auto& [table, leaves] : leaves_) std::ranges::sort(leaves, {}, &Leaf::first_key);
  if (!known) return;
  for (const auto& [uplink, position] : known->outbox.positions) notePosition(uplink, position);
  last_sequence_ = std::max(last_sequence_, known->outbox.extent.last);
  last_set_aside_ = std::max(last_set_aside_, known->set_aside.last_id);
  journal_reached_ = known->journal.newest.id;
}

void Salvage::survey(std::uint32_t page, std::string_view file, std::string_view agent_id) {
  pages_.forEachRow(page, [&](std::int64_t key, Row& row) {
    const Table* table = recognize(key, row);
    if (table == nullptr) return;
    if (table == &kAgentTable) {
      refuseOtherOwner(file, textIn(row[0]), agent_id);
      last_sequence_ = std::max(last_sequence_, numberIn(row[1]));
    } else if (table == &kPositionTable) {
      notePosition(std::string(textIn(row[0])), numberIn(row[1]));
    } else if (table == &kSnapshotTable && key > snapshot_.id) {
      snapshot_ = {key, numberIn(row[1]), Time(Duration(numberIn(row[2]))), numberIn(row[3])};
    } else if (table == &kOutboxTable) {
      last_sequence_ = std::max(last_sequence_, key);
    } else if (table == &kSetAsideTable) {
      last_set_aside_ = std::max(last_set_aside_, key);
    }
    std::vector<Leaf>& leaves = leaves_[table->name];
    if (leaves.empty() || leaves.back().page != page) leaves.push_back({key, key, page});
    leaves.back().last_key = key;
    for (const Field& field : row) leaves.back().bytes += std::ssize(textIn(field));
  });
}

void Salvage::notePosition(const std::string& uplink, Sequence position) {
  positions_[uplink] = std::max(positions_[uplink], position);
  last_sequence_ = std::max(last_sequence_, position);
}

std::int64_t Salvage::bytes(History history) const {
  // The tables' own pages, and a log while they are made.
  std::int64_t total = std::int64_t{32} * kPageBytes;
  for (const auto& [table, leaves] : leaves_) {
    const bool has_history = history == History::kLeaveOut && table == kJournalTable.name;
    for (const Leaf& leaf : leaves) {
      if (has_history && leaf.last_key <= snapshot_.journal) continue;
      total += ((leaf.bytes / kPageBytes) + 1) * kPageBytes;
    }
  }
  return total;
}

void Salvage::forEachRow(const Table& table, std::int64_t after,
                         const std::function<void(std::int64_t, Row&)>& take) const {
  const auto leaves = leaves_.find(table.name);
  if (leaves == leaves_.end()) return;
  for (const Leaf& leaf : leaves->second) {
    if (leaf.last_key <= after) continue;
    pages_.forEachRow(leaf.page, [&](std::int64_t key, Row& row) {
      if (key > after && recognize(key, row) == &table) take(after = key, row);
    });
  }
}

Saved Salvage::copyTo(Database& database, Sequence base, History history) const {
  Saved saved;
  Transaction transaction(database);
  copyMessages(database, base, saved);
  copySetAside(database, base, saved);
  saved.state = copyState(database, history);
  transaction.commit();
  return saved;
}

void Salvage::copyMessages(Database& database, Sequence base, Saved& saved) const {
  std::optional<Sequence> delivered;
  std::map<std::string, Sequence> renumbered;
  for (const auto& [uplink, position] : positions_) {
    delivered = std::min(delivered.value_or(position), position);
    renumbered[uplink] = base;
  }
  Statement insert(database, kOutboxTable.insert());
  Sequence last = base;
  // Delivered ones too: they may be wanted by an uplink whose position was lost.
  forEachRow(kOutboxTable, 0, [&](Sequence sequence, Row& row) {
    row.front() = ++last;
    insert.queryWith(row).next();
    for (const auto& [uplink, position] : positions_) {
      if (sequence <= position) renumbered[uplink] = last;
    }
    if (!delivered) delivered = sequence - 1;
    if (sequence > *delivered) ++saved.undelivered;
  });
  saved.missing = last_sequence_ - delivered.value_or(last_sequence_) - saved.undelivered;

  Statement insert_position(database, kPositionTable.insert());
  for (const auto& [uplink, position] : renumbered) insert_position.run(uplink, position);
  saveLastSequence(database, last);
}

void Salvage::copySetAside(Database& database, Sequence base, Saved& saved) const {
  Statement insert(database, kSetAsideTable.insert());
  forEachRow(kSetAsideTable, 0, [&](std::int64_t /*id*/, Row& row) {
    insert.queryWith(row).next();
    ++saved.set_aside;
  });
  database.execute("DELETE FROM sqlite_sequence");
  Statement(database, "INSERT INTO sqlite_sequence VALUES ('set_aside', ?)").run(base);
}

bool Salvage::copySnapshot(Database& database) const {
  if (snapshot_.id == 0) return true;
  writeSnapshot(database, snapshot_, "");
  Statement insert(database, kSnapshotPartTable.insert());
  std::int64_t next = firstPartOf(snapshot_.id);
  std::int64_t bytes = 0;
  forEachRow(kSnapshotPartTable, next - 1, [&](std::int64_t part, Row& row) {
    if (part != next) return;
    insert.queryWith(row).next();
    bytes += std::ssize(textIn(row.back()));
    ++next;
  });
  return bytes == snapshot_.size;
}

Saved::State Salvage::copyState(Database& database, History history) const {
  const bool has_snapshot = copySnapshot(database);
  Statement insert(database, kJournalTable.insert());
  std::int64_t newest = snapshot_.journal;
  // The last row that follows on from the snapshot without a hole.
  std::int64_t reached = snapshot_.journal;
  forEachRow(kJournalTable, history == History::kKeep ? 0 : snapshot_.journal,
             [&](std::int64_t id, Row& row) {
               insert.queryWith(row).next();
               newest = std::max(newest, id);
               if (id == reached + 1) reached = id;
             });
  if (has_snapshot && reached == journal_reached_.value_or(newest) && reached == newest) {
    // With nothing at all to go by, there may well have been a state.
    return reached > 0 || snapshot_.id > 0 || leaves_.contains(kAgentTable.name)
               ? Saved::State::kWhole
               : Saved::State::kLost;
  }
  // A running agent still has its state, and what it journals next would follow a hole.
  if (has_snapshot && !journal_reached_ && (snapshot_.id > 0 || reached > 0)) {
    Statement(database, "DELETE FROM journal WHERE id > ?").run(reached);
    return Saved::State::kEarlier;
  }
  writeSnapshot(database, {.id = snapshot_.id + 1, .journal = newest}, "");
  return Saved::State::kLost;
}

}  // namespace edge::store
