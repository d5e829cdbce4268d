#include "store/format.h"

#include <fmt/core.h>

#include <array>

#include "core/error.h"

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
)"};
constexpr auto kFormat = static_cast<std::int64_t>(kFormatSteps.size());

/// The format of the file, or 0 for an empty one.
std::int64_t checkFormat(Database& database) {
  if (database.integer("SELECT count(*) FROM sqlite_master") == 0) return 0;
  const std::int64_t format = database.integer("PRAGMA user_version");
  if (database.integer("PRAGMA application_id") != kApplicationId || format < 1) {
    database.fail("this database is not a store of edge-agent");
  }
  if (format > kFormat) {
    database.fail(fmt::format(
        "the store has format {}, and this edge-agent knows formats up to {}; run a newer one",
        format, kFormat));
  }
  return format;
}

void checkOwner(Database& database, std::string_view agent_id) {
  Statement select(database, "SELECT id FROM agent");
  auto rows = select.query();
  const std::string_view owner = rows.next() ? rows.text(0) : "";
  if (owner == agent_id) return;
  database.fail(
      fmt::format("the store belongs to agent {}, not {}; restore that id or use another data_dir",
                  quote(owner), quote(agent_id)));
}

void upgrade(Database& database, std::int64_t format, std::string_view agent_id) {
  Transaction transaction(database);
  for (auto step = static_cast<std::size_t>(format); step < kFormatSteps.size(); ++step) {
    database.execute(kFormatSteps.at(step));
  }
  if (format == 0)
    Statement(database, "INSERT INTO agent (id, last_sequence) VALUES (?, 0)").run(agent_id);
  database.execute(
      fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, kFormat));
  transaction.commit();
}

}  // namespace

std::filesystem::path storeFile(const std::filesystem::path& data_dir) {
  return data_dir / "store.db";
}

Database openForWriting(const std::filesystem::path& data_dir, std::string_view agent_id) {
  Database database(storeFile(data_dir), Database::Access::kWrite);
  database.checkpointOnClose(false);
  const std::int64_t format = checkFormat(database);
  if (format > 0) checkOwner(database, agent_id);
  database.checkpointOnClose(true);

  // Debian's default, secure_delete, would write every freed page once more.
  database.execute(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
      "PRAGMA journal_size_limit = 8388608");
  if (format < kFormat) upgrade(database, format, agent_id);
  return database;
}

}  // namespace edge::store
