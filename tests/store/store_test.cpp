#include "store/store.h"

#include "tests/store/fixtures.h"

namespace edge::store {
namespace {

using test::at;

Commit reached(const std::string& uplink, Sequence position, std::vector<Refusal> refusals = {}) {
  return {.progress = {{uplink, {position, std::move(refusals)}}}};
}

TEST_CASE_FIXTURE(StoreFolder, "a message comes back after a restart, byte for byte") {
  const std::string awkward("'); DROP TABLE outbox; --\0\xFF\n", 28);
  Store(options, counters).commit({{{Message::Type::kEpcis, "shipped", awkward, "{}"}}}, at(0));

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
    store.commit({numbered(1, 3)}, at(0));
    store.commit(reached("plant", 3), at(1));
    CHECK(kept().empty());
  }
  Store store(options, counters);
  CHECK(store.position("plant") == 3);
  store.commit({numbered(4, 4)}, at(2));
  CHECK(kept().at(0).sequence == 4);
}

TEST_CASE_FIXTURE(StoreFolder, "a message stays until every uplink has it") {
  options.uplinks = {"plant", "cloud"};
  Store store(options, counters);
  store.commit({numbered(1, 5)}, at(0));
  store.commit(reached("plant", 5), at(1));
  CHECK(kept().size() == 5);
  store.commit(reached("cloud", 2), at(2));
  CHECK(kept().at(0).sequence == 3);
  store.commit(reached("cloud", 1), at(3));
  CHECK(store.position("cloud") == 2);
}

TEST_CASE_FIXTURE(StoreFolder, "changing the uplinks") {
  options.uplinks = {"plant", "cloud"};
  {
    Store store(options, counters);
    store.commit({numbered(1, 5)}, at(0));
    store.commit({.progress = {{"plant", {4}}, {"cloud", {2}}}}, at(1));
  }
  SUBCASE("a renamed one starts at the oldest message kept") {
    options.uplinks = {"plant", "sky"};
    Store store(options, counters);
    store.commit({}, at(2));
    CHECK(store.position("sky") == 2);
    CHECK(kept().size() == 3);
  }
  SUBCASE("a removed one holds nothing back") {
    options.uplinks = {"plant"};
    Store store(options, counters);
    CHECK(store.hasDeliveredMessages());
    store.commit({}, at(2));
    CHECK(kept().size() == 1);
  }
  SUBCASE("with none left, nothing is thrown away") {
    options.uplinks = {};
    Store store(options, counters);
    store.commit({}, at(2));
    CHECK(kept().size() == 3);
  }
}

TEST_CASE_FIXTURE(StoreFolder, "a long delivered backlog is removed over several commits") {
  Store store(options, counters);
  store.commit({numbered(1, 6000)}, at(0));
  store.commit(reached("plant", 6000), at(1));
  CHECK(store.hasDeliveredMessages());
  store.commit({}, at(2));
  CHECK_FALSE(store.hasDeliveredMessages());
  CHECK(kept().empty());
}

TEST_CASE_FIXTURE(StoreFolder, "faulty and refused messages are kept with their reasons") {
  Store store(options, counters);
  std::vector<Message> messages = numbered(1, 3);
  messages[0].fault = "no bizStep";
  store.commit({messages}, at(0));
  CHECK(kept().at(0).message.body == "2");

  store.commit(reached("plant", 2, {{2, "not authorized"}}), at(1));
  CHECK(kept().empty());
  CHECK(ask("SELECT body FROM set_aside WHERE reason = 'no bizStep' AND uplink IS NULL") == 1);
  CHECK(ask("SELECT body FROM set_aside WHERE reason = 'not authorized' AND uplink = 'plant'") ==
        3);
  CHECK(counters["store.set_aside"].total() == 2);
}

TEST_CASE_FIXTURE(StoreFolder, "at the cap, messages set aside make way before undelivered ones") {
  options.max_bytes = 200'000;
  Store store(options, counters);
  store.commit({numbered(1, 100, 600)}, at(0));
  for (int first = 101; first < 600; first += 50) {
    std::vector<Message> messages = numbered(first, first + 49, 600);
    for (Message& message : messages) message.fault = "bad";
    store.commit({messages}, at(first));
  }
  CHECK(kept().size() == 100);
  const std::int64_t left = ask("SELECT count(*) FROM set_aside");
  CHECK(left > 100);
  CHECK(left < 250);
  CHECK(ask("SELECT min(body + 0) FROM set_aside") == 601 - left);
  CHECK(counters["store.dropped.set_aside"].total() == 500 - left);
}

TEST_CASE_FIXTURE(StoreFolder, "at the cap the oldest messages go, and each is counted") {
  options.max_bytes = 200'000;
  {
    Store store(options, counters);
    for (int first = 1; first < 1000; first += 50) {
      store.commit({numbered(first, first + 49, 600)}, at(first));
    }
    const auto messages = kept();
    CHECK(messages.size() > 200);
    CHECK(messages.size() + counters["store.dropped.full"].total() == 1000);
    CHECK(messages.front().sequence == store.extent().removed + 1);
    CHECK(messages.back().sequence == 1000);

    store.commit(reached("plant", 1, {{1, "refused while it was being dropped"}}), at(1000));
    CHECK(counters["store.set_aside"].total() == 0);
  }
  CHECK(std::filesystem::file_size(storeFile(options.data_dir)) < 250'000);
}

TEST_CASE_FIXTURE(StoreFolder, "a failed commit changes nothing and can be tried again") {
  Store store(options, counters);
  store.commit({numbered(1, 2)}, at(0));
  const Commit commit{numbered(3, 4), {{"plant", {1, {{1, "refused"}}}}}};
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
  store.commit({numbered(1, 100, 10'000)}, at(0));
  OutboxReader reader(options.data_dir);
  CHECK(reader.after(0, 1).size() == 1);
  const auto messages = reader.after(40, 25'000);
  REQUIRE(messages.size() == 3);
  CHECK(messages.front().sequence == 41);
}

}  // namespace
}  // namespace edge::store
