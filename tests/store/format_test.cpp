#include "store/format.h"

#include <fstream>
#include <sstream>

#include "tests/store/fixtures.h"

namespace edge::store {
namespace {

struct ExistingStore : StoreFolder {
  ExistingStore() { Store(options, counters).write({numbered(1, 2)}, test::at(0)); }

  std::string bytes(const std::string& suffix = "") const {
    std::ostringstream content;
    content << std::ifstream(file.string() + suffix, std::ios::binary).rdbuf();
    return content.str();
  }

  void checkRefusedUntouched(std::string_view cause) {
    const std::string before = bytes() + bytes("-wal");
    const std::string error = test::errorOf([this] { const Store store(options, counters); });
    CHECK(error == file.string() + ": " + std::string(cause));
    CHECK((bytes() + bytes("-wal") == before));
  }

  std::filesystem::path file = options.address.file();
};

TEST_CASE_FIXTURE(ExistingStore, "a newer format is refused untouched, even after a crash") {
  {
    Database newer(file, Database::Access::kWrite);
    newer.checkpointOnClose(false);
    newer.execute("PRAGMA user_version = 3; ALTER TABLE agent RENAME TO gateway");
  }
  REQUIRE_FALSE(bytes("-wal").empty());
  checkRefusedUntouched(
      "the store has format 3, and this edge-agent knows formats up to 2; run a newer one");
}

TEST_CASE_FIXTURE(ExistingStore, "another agent's store is refused untouched") {
  options.agent_id = "yard";
  checkRefusedUntouched(
      "the store belongs to agent 'dock', not 'yard'; restore that id or use another data_dir");
}

TEST_CASE_FIXTURE(ExistingStore, "another program's database is refused untouched") {
  std::filesystem::remove(file);
  Database(file, Database::Access::kWrite).execute("CREATE TABLE invoice (total)");
  checkRefusedUntouched("this database is not a store of edge-agent");
}

TEST_CASE_FIXTURE(ExistingStore, "damage does not make another agent's store ours") {
  folder.write("state/store.db", std::string(100, 'x') + bytes().substr(100));
  options.agent_id = "yard";
  checkRefusedUntouched(
      "the store belongs to agent 'dock', not 'yard'; restore that id or use another data_dir");
}

TEST_CASE_FIXTURE(ExistingStore, "a file left empty by a crash at the first start is taken over") {
  folder.write("state/store.db", "");
  std::filesystem::remove(options.address.data_dir / "ballast");
  CHECK(Store(options, counters).extent().last == 0);
}

TEST_CASE_FIXTURE(ExistingStore, "removing the file is starting anew, and no damage") {
  std::filesystem::remove(file);
  CHECK(Store(options, counters).health().repair.empty());
}

TEST_CASE_FIXTURE(ExistingStore, "every commit goes through the log and is synced") {
  Database database = openForWriting(file, "", options.agent_id);
  CHECK(database.integer("SELECT journal_mode = 'wal' FROM pragma_journal_mode") == 1);
  CHECK(database.integer("PRAGMA synchronous") == 2);
}

TEST_CASE_FIXTURE(StoreFolder, "a store in format 1 is read") {
  std::filesystem::create_directory(options.address.data_dir);
  // Released, and so never to be edited.
  Database(options.address.file(), Database::Access::kWrite).execute(R"(
    PRAGMA application_id = 1162102597; PRAGMA user_version = 1;
    CREATE TABLE agent (id TEXT NOT NULL, last_sequence INTEGER NOT NULL);
    CREATE TABLE outbox (sequence INTEGER PRIMARY KEY, time INTEGER NOT NULL, type INTEGER NOT NULL,
      name TEXT NOT NULL, namespaces TEXT NOT NULL, body TEXT NOT NULL);
    CREATE TABLE uplink (name TEXT PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE set_aside (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL,
      uplink TEXT, sequence INTEGER, reason TEXT NOT NULL, type INTEGER NOT NULL,
      name TEXT NOT NULL, namespaces TEXT NOT NULL, body TEXT NOT NULL);
    INSERT INTO agent VALUES ('dock', 5000000001);
    INSERT INTO outbox VALUES (5000000001, 1772438400000000, 1, 'shipped', '', '{}');
    INSERT INTO uplink VALUES ('plant', 5000000000);)");
  Store store(options, counters);
  store.write({numbered(1, 1)}, test::at(0));
  const auto messages = kept(store.position("plant"));
  REQUIRE(messages.size() == 2);
  CHECK(messages[0].message.type == Message::Type::kEpcis);
  CHECK(messages[1].sequence == 5'000'000'002);
}

TEST_CASE_FIXTURE(StoreFolder, "a second agent is kept out only while the first runs") {
  const auto open = [this] { const Store second(options, counters); };
  {
    const Store first(options, counters);
    CHECK(test::errorOf(open) ==
          options.address.data_dir.string() + ": another agent is running on this data_dir");
  }
  CHECK(test::errorOf(open) == "no error");
}

TEST_CASE_FIXTURE(StoreFolder, "a data_dir that cannot be a folder is named") {
  options.address.data_dir = folder.write("state", "a file");
  CHECK(test::errorOf([this] {
          const Store store(options, counters);
        }).starts_with(options.address.data_dir.string() + ": cannot be the data_dir: "));
}

}  // namespace
}  // namespace edge::store
