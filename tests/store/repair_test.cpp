#include "store/repair.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <numeric>
#include <set>

#include "core/random.h"
#include "store/history_reader.h"
#include "store/writer.h"
#include "tests/store/fixtures.h"
#include "tests/support/eventually.h"

namespace edge::store {
namespace {

namespace fs = std::filesystem;

constexpr int kQueued = 300;
constexpr int kDelivered = 20;
constexpr std::size_t kBodyBytes = 300;

std::string contentOf(const fs::path& file) {
  return RawFile(file, "").read(0, static_cast<std::size_t>(fs::file_size(file)));
}

void overwrite(const fs::path& file, std::size_t offset, const std::string& bytes) {
  std::fstream(file, std::ios::in | std::ios::out | std::ios::binary)
          .seekp(static_cast<std::streamoff>(offset))
      << bytes;
}

/// Changes a byte of the last copy of `text`.
void spoil(const fs::path& file, const std::string& text) {
  const std::size_t offset = contentOf(file).rfind(text);
  REQUIRE(offset != std::string::npos);
  overwrite(file, offset + 1, "#");
}

std::vector<int> range(int first, int last) {
  std::vector<int> numbers(last - first + 1);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

/// Has a backlog, a message set aside, history, a snapshot and journal after it.
struct FilledStore : StoreFolder {
  FilledStore() {
    const auto chunk = [](int second, const std::string& bytes) {
      return JournalChunk{test::at(second), test::at(second), true, bytes};
    };
    Store store(options, counters);
    store.write({.journal = chunk(0, "history"), .snapshot = {{test::at(0), state}}}, test::at(0));
    for (int first = 1; first <= kQueued; first += 10) {
      store.write(
          {numbered(first, first + 9, kBodyBytes), chunk(first, fmt::format("<{}>", first))},
          test::at(first));
      if (first == 11) store.commit({.progress = {{"plant", {kDelivered, {{7, "no"}}}}}}, {});
    }
    fs::copy(data_dir, folder.path() / "crashed");
  }

  /// Goes back to the files as they were before the store was closed.
  void crash() const {
    fs::remove_all(data_dir);
    fs::copy(folder.path() / "crashed", data_dir);
  }

  std::vector<int> undelivered(const Store& store) const {
    std::vector<int> numbers;
    for (const StoredMessage& stored : kept(store.position("plant"))) {
      numbers.push_back(std::stoi(stored.message.body));
      CHECK(stored.message.body == numbered(numbers.back(), numbers.back(), kBodyBytes)[0].body);
    }
    return numbers;
  }

  std::optional<std::string> savedState() const {
    const auto snapshot = HistoryReader(options.address).latestSnapshot();
    return snapshot ? std::optional(snapshot->bytes) : std::nullopt;
  }

  std::string state = "state:" + std::string(20'000, 's');
  fs::path data_dir = options.address.data_dir;
  fs::path file = options.address.file();
  fs::path log = options.address.log();
};

TEST_CASE_FIXTURE(FilledStore, "without its header and schema, all of a store is saved") {
  overwrite(file, 0, std::string(kPageBytes, 'x'));
  const std::string damaged = contentOf(file);
  const Store store(options, counters);
  CHECK(store.health().repair ==
        "the store was damaged (file is not a database), and is kept as damaged.db; saved: 280 "
        "undelivered, 1 set aside");
  CHECK((contentOf(data_dir / "damaged.db") == damaged));
  CHECK(undelivered(store) == range(kDelivered + 1, kQueued));
  CHECK((savedState() == state));
  CHECK(ask("SELECT count(*) FROM journal") == 31);
  CHECK(counters["store.repairs"].total() == 1);
  CHECK(Repair::reports(options.address) == std::vector{store.health().repair});
}

TEST_CASE_FIXTURE(FilledStore, "no sequence or id is given again, however often all is lost") {
  std::set<std::int64_t> sequences{kQueued};
  std::set<std::int64_t> ids{1};
  for (const std::string& content : {std::string(), std::string(9000, 'x'), std::string()}) {
    folder.write("state/store.db", content);
    Store store(options, counters);
    CHECK(store.health().repair.ends_with(
        "saved: 0 undelivered, 0 set aside; the saved state is lost"));
    store.write({{{.name = "good"}, {.name = "bad", .fault = "no"}}}, {});
    CHECK(kept().at(0).sequence > *sequences.rbegin());
    CHECK(ask("SELECT id FROM set_aside") > *ids.rbegin());
    sequences.insert(kept().at(0).sequence);
    ids.insert(ask("SELECT id FROM set_aside"));
  }
}

TEST_CASE_FIXTURE(FilledStore, "damage to the log does not take the commits after it") {
  crash();
  std::vector<int> expected = range(kDelivered + 1, kQueued);
  SUBCASE("its header") { overwrite(log, 0, std::string(32, '\0')); }
  SUBCASE("an early frame") { overwrite(log, contentOf(log).find("25  "), "#"); }
  SUBCASE("an early frame, and the index is gone") {
    overwrite(log, contentOf(log).find("25  "), "#");
    fs::remove(options.address.index());
  }
  SUBCASE("the file is empty") { fs::resize_file(file, 0); }
  const Store store(options, counters);
  CHECK_FALSE(store.health().repair.empty());
  CHECK(undelivered(store) == expected);
  CHECK((savedState() == state));
}

TEST_CASE_FIXTURE(FilledStore, "a log that has lost its end is reported") {
  crash();
  SUBCASE("half") { fs::resize_file(log, fs::file_size(log) / 2); }
  SUBCASE("all, before the first checkpoint") { fs::remove(log); }
  const Store store(options, counters);
  CHECK_FALSE(store.health().repair.empty());
  CHECK(store.extent().last > kQueued);
}

TEST_CASE_FIXTURE(FilledStore, "a last commit that a power cut tore is no damage") {
  crash();
  fs::remove(options.address.index());
  spoil(log, "300  ");
  const Store store(options, counters);
  CHECK(store.health().repair.empty());
  CHECK(undelivered(store) == range(kDelivered + 1, kQueued - 10));
}

TEST_CASE_FIXTURE(FilledStore, "a damaged snapshot is not used, and costs no message") {
  spoil(file, "state:");
  const Store store(options, counters);
  CHECK(store.health().repair.ends_with("the saved state is lost"));
  CHECK_FALSE(savedState());
  CHECK_FALSE(HistoryReader(options.address).afterSnapshot().next());
  CHECK(store.wantsSnapshot());
  CHECK(undelivered(store) == range(kDelivered + 1, kQueued));
  CHECK(ask("SELECT count(*) FROM journal") == 31);
}

TEST_CASE_FIXTURE(FilledStore, "a hole in the journal leaves the state as it was before it") {
  spoil(file, "<31>");
  const Store store(options, counters);
  CHECK(store.health().repair.ends_with("the saved state is an earlier one"));
  CHECK((savedState() == state));
  CHECK(HistoryReader(options.address).span()->newest == test::at(21));
}

TEST_CASE_FIXTURE(FilledStore,
                  "damage that an uplink meets costs the one message, and is counted") {
  spoil(file, "150  ");
  Store store(options, counters);
  REQUIRE(store.health().repair.empty());
  Writer writer(store, counters);
  writer.submit({numbered(kQueued + 1, kQueued + 1)});
  std::vector<int> sent;
  Sequence position = writer.position("plant");
  REQUIRE(test::eventually([&] {
    for (const StoredMessage& stored : writer.read("plant", position, 4000)) {
      position = stored.sequence;
      sent.push_back(std::stoi(stored.message.body));
      writer.record("plant", {position});
    }
    return !sent.empty() && sent.back() == kQueued + 1;
  }));
  std::set<int> seen;
  std::erase_if(sent, [&](int number) { return !seen.insert(number).second; });
  std::vector<int> expected = range(kDelivered + 1, kQueued + 1);
  std::erase(expected, 150);
  CHECK(sent == expected);
  CHECK(counters["store.dropped.damaged"].total() == 1);
  CHECK(counters["store.repairs"].total() == 1);
  CHECK(writer.health().state == Health::State::kOk);
  CHECK(writer.health().repair.ends_with("1 undelivered are missing"));
}

TEST_CASE_FIXTURE(FilledStore, "a commit that meets damage is not lost") {
  spoil(file, "101  ");
  Store store(options, counters);
  store.commit({{{numbered(kQueued + 1, kQueued + 1, kBodyBytes)}}, {{"plant", {100}}}}, {});
  std::vector<int> expected = range(kDelivered + 1, kQueued + 1);
  std::erase(expected, 101);
  CHECK(undelivered(store) == expected);
}

TEST_CASE_FIXTURE(FilledStore, "what was discarded does not come back with a repair") {
  Store store(options, counters);
  std::vector<Message> invalid = numbered(1, 200, kBodyBytes);
  for (Message& message : invalid) message.fault = "invalid";
  store.write({invalid}, {});
  store.commit({.requests = {{Request::Action::kDiscard}}}, {});
  store.reportDamage("a test");
  store.commit({}, {});
  CHECK(store.health().set_aside == 0);
  CHECK(undelivered(store) == range(kDelivered + 1, kQueued));
}

TEST_CASE_FIXTURE(FilledStore, "a repair that is cut short is completed at the next start") {
  overwrite(file, 0, "garbage");
  SUBCASE("during the copy") { folder.write("state/salvaging.db", "half a copy"); }
  for (const bool was_moved : {false, true}) {
    SUBCASE(was_moved ? "between the two moves" : "after the copy") {
      {
        const Store repaired(options, counters);
      }
      fs::rename(file, data_dir / "salvaged.db");
      if (!was_moved) fs::rename(data_dir / "damaged.db", file);
    }
  }
  const Store store(options, counters);
  CHECK(store.health().repair.ends_with("saved: 280 undelivered, 1 set aside"));
  CHECK(undelivered(store) == range(kDelivered + 1, kQueued));
  CHECK(contentOf(data_dir / "damaged.db").starts_with("garbage"));
}

TEST_CASE_FIXTURE(StoreFolder, "messages that format 1 wrote are saved too") {
  fs::create_directory(options.address.data_dir);
  fs::copy_file(EDGE_STORE_FORMATS "/1.db", options.address.file());
  overwrite(options.address.file(), 0, "garbage");
  options.uplinks.reset();
  const Store store(options, counters);
  CHECK(kept().size() == 3);
  CHECK(store.health().set_aside == 2);
}

TEST_CASE_FIXTURE(FilledStore, "after random damage the store opens, and invents nothing") {
  fs::copy(data_dir, folder.path() / "closed");
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const bool crashed = seed % 2 == 0;
    fs::remove_all(data_dir);
    fs::copy(folder.path() / (crashed ? "crashed" : "closed"), data_dir);
    const fs::path target = crashed ? log : file;
    std::string noise(random.chance(0.5) ? 1 + random.below(8) : 512, '\0');
    for (char& byte : noise) byte = static_cast<char>(random.next());
    // Half of it at the start of a page, where it does the most harm.
    const std::size_t offset = random.below(fs::file_size(target));
    overwrite(target, random.chance(0.5) ? offset : offset - (offset % kPageBytes), noise);

    Store store(options, counters);
    store.commit({.requests = {{Request::Action::kVerify}}}, {});
    const std::vector<int> numbers = undelivered(store);
    CHECK(std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end());
    // Two pages' worth.
    CHECK(numbers.size() >= kQueued - kDelivered - 24);
    CHECK(store.extent().last >= kQueued);
    CHECK((savedState().value_or(state) == state));
  }
}

}  // namespace
}  // namespace edge::store
