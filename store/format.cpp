#include "store/format.h"

#include <fmt/core.h>

#include <array>

#include "store/tables.h"

namespace edge::store {
namespace {

/// "EDGE", in the file's header.
constexpr std::int64_t kApplicationId = 0x45444745;

/// Step N makes format N out of format N - 1. Released steps never change: add one.
constexpr std::array kFormatSteps{
    R"(
CREATE TABLE agent (
  id            TEXT NOT NULL,
  last_sequence INTEGER NOT NULL
);
CREATE TABLE outbox (
  sequence   INTEGER PRIMARY KEY,
  time       INTEGER NOT NULL,
  type       INTEGER NOT NULL,
  name       TEXT NOT NULL,
  namespaces TEXT NOT NULL,
  body       TEXT NOT NULL
);
CREATE TABLE uplink (
  name     TEXT PRIMARY KEY,
  position INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE set_aside (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  time       INTEGER NOT NULL,
  uplink     TEXT,
  sequence   INTEGER,
  reason     TEXT NOT NULL,
  type       INTEGER NOT NULL,
  name       TEXT NOT NULL,
  namespaces TEXT NOT NULL,
  body       TEXT NOT NULL
);
)",
    R"(
ALTER TABLE agent ADD COLUMN checksum INTEGER;
UPDATE agent SET checksum = checksum('agent', id, last_sequence);
ALTER TABLE outbox ADD COLUMN clock_unset INTEGER NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD COLUMN only_for TEXT NOT NULL DEFAULT '';
ALTER TABLE outbox ADD COLUMN checksum INTEGER;
ALTER TABLE set_aside ADD COLUMN checksum INTEGER;
CREATE TABLE position (
  uplink   TEXT NOT NULL,
  sequence INTEGER NOT NULL,
  checksum INTEGER NOT NULL
);
INSERT INTO position SELECT name, position, checksum('position', name, position) FROM uplink;
DROP TABLE uplink;
CREATE TABLE journal (
  id           INTEGER PRIMARY KEY,
  first        INTEGER NOT NULL,
  last         INTEGER NOT NULL,
  checkpoint   INTEGER NOT NULL,
  running_time INTEGER NOT NULL,
  bytes_before INTEGER NOT NULL,
  bytes        BLOB NOT NULL,
  checksum     INTEGER NOT NULL
);
CREATE TABLE snapshot (
  id       INTEGER PRIMARY KEY,
  journal  INTEGER NOT NULL,
  time     INTEGER NOT NULL,
  size     INTEGER NOT NULL,
  checksum INTEGER NOT NULL
);
CREATE TABLE snapshot_part (
  id       INTEGER PRIMARY KEY,
  bytes    BLOB NOT NULL,
  checksum INTEGER NOT NULL
);
)"};
static_assert(kFormatSteps.size() == kFormat);

/// A higher number is a damaged header rather than a release to come.
constexpr std::int64_t kHighestLikelyFormat = 100;

void upgrade(Database& database, std::int64_t format, std::string_view agent_id) {
  Transaction transaction(database);
  for (auto step = static_cast<std::size_t>(format); step < kFormatSteps.size(); ++step) {
    database.execute(kFormatSteps.at(step));
  }
  if (format == 0) Statement(database, kAgentTable.insert()).run(agent_id, std::int64_t{0});
  database.execute(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, kFormat));
  transaction.commit();
}

}  // namespace

std::int64_t checkFormat(Database& database) {
  const std::int64_t application_id = database.integer("PRAGMA application_id");
  const std::int64_t format = database.integer("PRAGMA user_version");
  const bool ours = application_id == kApplicationId;
  if (ours && format >= 1 && format <= kFormat) return format;
  refuseNewerFormat(database.name(), application_id, format);
  const bool has_our_tables =
      database.integer("SELECT count(*) FROM sqlite_master WHERE name IN ('agent', 'set_aside')") ==
      2;
  if (ours || has_our_tables) database.failAsDamaged("the header is wrong");
  if (database.integer("SELECT count(*) FROM sqlite_master") == 0) return 0;
  throw Refused(fmt::format("{}: this database is not a store of edge-agent", database.name()));
}

void refuseNewerFormat(std::string_view file, std::int64_t application_id, std::int64_t format) {
  if (application_id != kApplicationId || format <= kFormat || format > kHighestLikelyFormat)
    return;
  throw Refused(fmt::format(
      "{}: the store has format {}, and this edge-agent knows formats up to {}; run a newer one",
      file, format, kFormat));
}

void refuseOtherOwner(std::string_view file, std::string_view owner, std::string_view agent_id) {
  if (owner == agent_id) return;
  throw Refused(fmt::format(
      "{}: the store belongs to agent {}, not {}; restore that id or use another data_dir", file,
      quote(owner), quote(agent_id)));
}

void checkOwner(Database& database, std::int64_t format, std::string_view agent_id) {
  Statement select(database, format == 1 ? "SELECT 1, id FROM agent" : kAgentTable.select(""));
  auto rows = select.query();
  if (!rows.next() || !isIntact(rows)) database.failAsDamaged("the owner's id is unreadable");
  refuseOtherOwner(database.name(), rows.text(1), agent_id);
}

Database openForWriting(const std::filesystem::path& file, const std::string& vfs,
                        std::string_view agent_id) {
  Database database(file, Database::Access::kWrite, vfs);
  database.checkpointOnClose(false);
  const std::int64_t format = checkFormat(database);
  if (format > 0) checkOwner(database, format, agent_id);

  // Debian's default, secure_delete, would write every freed page once more.
  database.execute(fmt::format(
      "PRAGMA page_size = {}; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
      "PRAGMA secure_delete = OFF; PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY",
      kPageBytes));
  if (format < kFormat) upgrade(database, format, agent_id);
  return database;
}

}  // namespace edge::store
