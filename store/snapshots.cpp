#include "store/snapshots.h"

#include "store/tables.h"

namespace edge::store {
namespace {

/// SQLite copies a value as it stores it, so a whole snapshot would take twice its memory.
constexpr std::size_t kPartBytes = std::size_t{256} << 10;

}  // namespace

SnapshotHead SnapshotHead::load(Database& database) {
  Statement select(database, kSnapshotTable.select("ORDER BY id DESC"));
  auto rows = select.query();
  if (!rows.next()) return {};
  if (!isIntact(rows)) database.failAsDamaged("the snapshot has a wrong checksum");
  return {rows.integer(1), rows.integer(2), rows.time(3), rows.integer(4)};
}

void writeSnapshot(Database& database, const SnapshotHead& head, std::string_view bytes) {
  // Removing comes first, so that the new parts reuse the pages.
  removeOtherSnapshots(database, head);
  Statement(database, kSnapshotTable.insert()).run(head.id, head.journal, head.time, head.size);
  Statement insert(database, kSnapshotPartTable.insert());
  std::int64_t part = firstPartOf(head.id);
  for (std::size_t done = 0; done < bytes.size(); done += kPartBytes) {
    insert.run(part++, Blob{bytes.substr(done, kPartBytes)});
  }
}

void readSnapshot(Database& database, const SnapshotHead& head,
                  const std::function<void(std::string_view)>& take) {
  Statement select(database, kSnapshotPartTable.select("WHERE id = ?"));
  std::int64_t part = firstPartOf(head.id);
  for (std::int64_t missing = head.size; missing > 0;) {
    auto rows = select.query(part++);
    if (!rows.next() || !isIntact(rows)) database.failAsDamaged("the snapshot is not whole");
    take(rows.text(2));
    missing -= std::ssize(rows.text(2));
  }
}

void removeOtherSnapshots(Database& database, const SnapshotHead& head) {
  Statement(database, "DELETE FROM snapshot WHERE id <> ?").run(head.id);
  Statement(database, "DELETE FROM snapshot_part WHERE id < ? OR id >= ?")
      .run(firstPartOf(head.id), firstPartOf(head.id + 1));
}

}  // namespace edge::store
