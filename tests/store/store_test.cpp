#include "store/store.h"

#include "store/history_reader.h"
#include "tests/store/fixtures.h"

namespace edge::store {
namespace {

using test::at;

Commit reached(const std::string& uplink, Sequence position, std::vector<Refusal> refusals = {}) {
  return {.progress = {{uplink, {position, std::move(refusals)}}}};
}

TEST_CASE_FIXTURE(StoreFolder, "a message comes back after a restart, byte for byte") {
  const std::string awkward("'); DROP TABLE outbox; --\0\xFF\n", 28);
  Store(options, counters).write({{{Message::Type::kEpcis, "shipped", awkward, "{}"}}}, at(0));

  const Store store(options, counters);
  const auto messages = kept();
  REQUIRE(messages.size() == 1);
  CHECK(messages[0].sequence == 1);
  CHECK(messages[0].message.type == Message::Type::kEpcis);
  CHECK(messages[0].message.name == "shipped");
  CHECK(messages[0].message.body == awkward);
  CHECK(messages[0].message.namespaces == "{}");
}

TEST_CASE_FIXTURE(StoreFolder, "a sequence is not given again once the outbox has been emptied") {
  {
    Store store(options, counters);
    store.write({numbered(1, 3)}, at(0));
    store.commit(reached("plant", 3), at(1));
    CHECK(kept().empty());
  }
  Store store(options, counters);
  CHECK(store.position("plant") == 3);
  store.write({numbered(4, 4)}, at(2));
  CHECK(kept().at(0).sequence == 4);
}

TEST_CASE_FIXTURE(StoreFolder, "a message stays until every uplink has it") {
  options.uplinks = std::vector<std::string>{"plant", "cloud"};
  Store store(options, counters);
  store.write({numbered(1, 5)}, at(0));
  store.commit(reached("plant", 5), at(1));
  CHECK(kept().size() == 5);
  store.commit(reached("cloud", 2), at(2));
  CHECK(kept().at(0).sequence == 3);
  store.commit(reached("cloud", 1), at(3));
  CHECK(store.position("cloud") == 2);
}

TEST_CASE_FIXTURE(StoreFolder, "changing the uplinks") {
  options.uplinks = std::vector<std::string>{"plant", "cloud"};
  {
    Store store(options, counters);
    store.write({numbered(1, 5)}, at(0));
    store.commit({.progress = {{"plant", {4}}, {"cloud", {2}}}}, at(1));
  }
  SUBCASE("a renamed one starts at the oldest message kept") {
    options.uplinks = std::vector<std::string>{"plant", "sky"};
    Store store(options, counters);
    store.commit({}, at(2));
    CHECK(store.position("sky") == 2);
    CHECK(kept().size() == 3);
  }
  SUBCASE("a removed one holds nothing back") {
    options.uplinks = std::vector<std::string>{"plant"};
    Store store(options, counters);
    CHECK(kept().size() == 1);
  }
  SUBCASE("with none left, nothing is thrown away") {
    options.uplinks = std::vector<std::string>{};
    Store store(options, counters);
    store.commit({}, at(2));
    CHECK(kept().size() == 3);
  }
}

TEST_CASE_FIXTURE(StoreFolder, "a long delivered backlog is removed over several commits") {
  Store store(options, counters);
  store.write({numbered(1, 6000)}, at(0));
  store.commit(reached("plant", 6000), at(1));
  CHECK(store.hasChores());
  store.commit({}, at(2));
  CHECK_FALSE(store.hasChores());
  CHECK(kept().empty());
}

TEST_CASE_FIXTURE(StoreFolder, "faulty and refused messages are kept with their reasons") {
  Store store(options, counters);
  std::vector<Message> messages = numbered(1, 3);
  messages[0].fault = "no bizStep";
  store.write({messages}, at(0));
  CHECK(kept().at(0).message.body == "2");

  store.commit(reached("plant", 2, {{2, "not authorized"}}), at(1));
  CHECK(kept().empty());
  CHECK(ask("SELECT body FROM set_aside WHERE reason = 'no bizStep' AND uplink IS NULL") == 1);
  CHECK(ask("SELECT body FROM set_aside WHERE reason = 'not authorized' AND uplink = 'plant'") ==
        3);
  CHECK(counters["store.set_aside"].total() == 2);
}

TEST_CASE_FIXTURE(StoreFolder, "at the cap, messages set aside make way before undelivered ones") {
  options.limits.max_bytes = 200'000;
  Store store(options, counters);
  store.write({numbered(1, 100, 600)}, at(0));
  for (int first = 101; first < 600; first += 50) {
    std::vector<Message> messages = numbered(first, first + 49, 600);
    for (Message& message : messages) message.fault = "bad";
    store.write({messages}, at(first));
  }
  CHECK(kept().size() == 100);
  const std::int64_t left = ask("SELECT count(*) FROM set_aside");
  CHECK(left > 100);
  CHECK(left < 250);
  CHECK(ask("SELECT min(body + 0) FROM set_aside") == 601 - left);
  CHECK(counters["store.dropped.set_aside"].total() == 500 - left);
}

TEST_CASE_FIXTURE(StoreFolder, "at the cap the oldest messages go, and each is counted") {
  options.limits.max_bytes = 200'000;
  {
    Store store(options, counters);
    for (int first = 1; first < 1000; first += 50) {
      store.write({numbered(first, first + 49, 600)}, at(first));
    }
    const auto messages = kept();
    CHECK(messages.size() > 200);
    CHECK(messages.size() + counters["store.dropped.full"].total() == 1000);
    CHECK(messages.front().sequence == store.extent().removed + 1);
    CHECK(messages.back().sequence == 1000);

    store.commit(reached("plant", 1, {{1, "refused while it was being dropped"}}), at(1000));
    CHECK(counters["store.set_aside"].total() == 0);
  }
  CHECK(std::filesystem::file_size(options.address.file()) < 250'000);
}

TEST_CASE_FIXTURE(StoreFolder, "a failed commit changes nothing and can be tried again") {
  Store store(options, counters);
  store.write({numbered(1, 2)}, at(0));
  const Commit commit{{{numbered(3, 4)}}, {{"plant", {1, {{1, "refused"}}}}}};
  std::string error;
  {
    const UnwritableDisk disk;
    error = test::errorOf([&] { store.commit(commit, at(1)); });
  }
  CHECK(error.find("store.db: ") != std::string::npos);
  CHECK(store.extent().last == 2);
  CHECK(store.position("plant") == 0);
  CHECK(kept().size() == 2);

  store.commit(commit, at(2));
  CHECK(kept().size() == 3);
  CHECK(kept().back().sequence == 4);
  CHECK(ask("SELECT count(*) FROM set_aside") == 1);
  CHECK(counters["store.messages"].total() == 4);
}

TEST_CASE_FIXTURE(StoreFolder, "a read takes no more than it was asked for, but at least one") {
  Store store(options, counters);
  store.write({numbered(1, 100, 10'000)}, at(0));
  OutboxReader reader(options.address);
  CHECK(reader.after("plant", 0, 1).size() == 1);
  const auto messages = reader.after("plant", 40, 25'000);
  REQUIRE(messages.size() == 3);
  CHECK(messages.front().sequence == 41);
}

std::string joined(HistoryReader::Chunks chunks) {
  std::string bytes;
  while (const auto chunk = chunks.next()) bytes += chunk->bytes;
  return bytes;
}

TEST_CASE_FIXTURE(StoreFolder, "the journal is found from the snapshot, a time or a checkpoint") {
  const std::string state(600'000, 's');
  {
    Store store(options, counters);
    for (char letter = 'a'; letter <= 'f'; ++letter) {
      const Time time = at(letter - 'a');
      Batch batch{.journal = JournalChunk{time, time, letter == 'b', {letter}}};
      if (letter == 'd') batch.snapshot = {time, state};
      store.write(batch, time);
    }
  }
  HistoryReader history(options.address);
  CHECK((history.latestSnapshot().value().bytes == state));
  CHECK(joined(history.afterSnapshot()) == "ef");
  CHECK(joined(history.from(at(2.5))) == "def");
  CHECK(joined(history.from(at(2.5), HistoryReader::Start::kAtCheckpoint)) == "bcdef");
  CHECK(joined(history.newestFirst()) == "fedcba");
  CHECK(joined(history.newestFirst(at(2))) == "cba");
  CHECK(joined(history.newestFirst(at(-1))).empty());
}

TEST_CASE_FIXTURE(StoreFolder, "retention waits for a snapshot, and a clock's jump costs little") {
  options.limits.history_age = 100s;
  Store store(options, counters);
  const auto add = [&](Time time) { store.write({.journal = {{time, time, false, "x"}}}, time); };
  for (int second = 0; second < 200; second += 10) add(at(second));
  CHECK(ask("SELECT count(*) FROM journal") == 20);
  CHECK(store.wantsSnapshot());
  store.write({.snapshot = {{at(190), "state"}}}, at(190));
  CHECK(ask("SELECT count(*) FROM journal") == 11);
  add(at(1e9));
  CHECK(ask("SELECT count(*) FROM journal") == 11);
}

TEST_CASE_FIXTURE(StoreFolder, "history is kept to its size, and the file then stops growing") {
  options.limits.history_bytes = 200'000;
  Store store(options, counters);
  std::int64_t used_halfway = 0;
  for (int second = 0; second < 200; ++second) {
    Batch batch{.journal = {{at(second), at(second), false, std::string(10'000, 'j')}}};
    if (store.wantsSnapshot()) batch.snapshot = {at(second), "state"};
    store.write(batch, at(second));
    if (second == 100) used_halfway = store.health().used_bytes;
  }
  CHECK(ask("SELECT sum(length(bytes)) FROM journal") <= 220'000);
  CHECK(ask("SELECT sum(length(bytes)) FROM journal") >= 180'000);
  CHECK(store.health().used_bytes <= used_halfway + 30'000);
  CHECK(store.health().journal->newest == at(199));
}

TEST_CASE_FIXTURE(StoreFolder, "towards the cap: a warning, then history goes, and then messages") {
  options.limits = {.max_bytes = 1 << 20};
  Store store(options, counters);
  for (int second = 0; second < 40; ++second) {
    store.write({.journal = {{at(second), at(second), false, std::string(10'000, 'j')}},
                 .snapshot = {{at(second), "state"}}},
                at(second));
  }
  int queued = 0;
  const auto fill_while = [&](Health::State state) {
    for (; store.health().state == state; queued += 10)
      store.write({numbered(queued + 1, queued + 10, 1000)}, at(40));
  };
  fill_while(Health::State::kOk);
  CHECK(store.health().state == Health::State::kNearlyFull);
  CHECK(store.health().journal.has_value());
  CHECK(std::ssize(kept()) == queued);
  const int queued_at_warning = queued;

  fill_while(Health::State::kNearlyFull);
  CHECK(store.health().state == Health::State::kFull);
  CHECK(queued > queued_at_warning * 5 / 4);
  CHECK_FALSE(store.health().journal.has_value());
  CHECK(counters["store.dropped.full"].total() == queued - kept().size());

  store.commit(reached("plant", queued), at(41));
  CHECK(store.health().state == Health::State::kOk);
}

TEST_CASE_FIXTURE(StoreFolder, "only this run's unsent messages are corrected") {
  const Message early{.name = "rule", .body = "1970", .clock_unset = true};
  Store(options, counters).write({{early}}, at(0));
  Store store(options, counters);
  store.write({{early, early}}, at(1));
  const Batch batch{.correct = [](Message& message) { message.body = "2026"; }};
  store.commit({.batches = {batch}, .taken = 2}, at(2));
  CHECK(ask("SELECT count(*) FROM outbox WHERE body = '1970' AND clock_unset") == 2);
  CHECK(ask("SELECT sequence FROM outbox WHERE body = '2026' AND NOT clock_unset") == 3);
}

TEST_CASE_FIXTURE(StoreFolder, "the file that format 1 wrote is brought up to date") {
  std::filesystem::create_directory(options.address.data_dir);
  std::filesystem::copy_file(EDGE_STORE_FORMATS "/1.db", options.address.file());
  options.uplinks.reset();
  const Store store(options, counters);
  CHECK(store.position("plant") == 3);
  CHECK(store.position("cloud") == 1);
  CHECK(kept().size() == 3);
  CHECK(store.health().set_aside == 2);
}

}  // namespace
}  // namespace edge::store
