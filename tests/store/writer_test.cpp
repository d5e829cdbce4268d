#include "store/writer.h"

#include <atomic>

#include "tests/store/fixtures.h"
#include "tests/support/eventually.h"

namespace edge::store {
namespace {

using test::eventually;

struct RunningWriter : StoreFolder {
  RunningWriter() {
    writer->setListener([this] { ++commits; });
  }

  bool keptInOrder(int count) const {
    int expected = 0;
    for (const StoredMessage& stored : kept()) {
      if (std::stoi(stored.message.body) != ++expected) return false;
    }
    return expected == count;
  }

  bool commitFails() {
    return eventually([this] { return counters["store.commit_failures"].total() > 0; });
  }

  Store store{options, counters};
  std::atomic<int> commits = 0;
  std::optional<Writer> writer{std::in_place, store, counters};
};

TEST_CASE_FIXTURE(RunningWriter, "messages that come close together share commits, in order") {
  for (int number = 1; number <= 1000; ++number) writer->submit({numbered(number, number)});
  writer->flush();
  CHECK(writer->extent().last == 1000);
  CHECK(keptInOrder(1000));
  CHECK(eventually([this] { return commits > 0; }));
  CHECK(commits < 500);
}

TEST_CASE_FIXTURE(RunningWriter, "commits are no closer than commit_interval") {
  writer->setLimits({.commit_interval = 200ms});
  writer->submit({numbered(1, 1)});
  writer->flush();
  const auto started = std::chrono::steady_clock::now();
  for (int number = 2; number <= 3; ++number) {
    writer->submit({numbered(number, number)});
    writer->flush();
  }
  CHECK(std::chrono::steady_clock::now() - started >= 200ms);
}

TEST_CASE_FIXTURE(RunningWriter, "what is pending at a stop is committed") {
  writer->submit({numbered(1, 2)});
  writer->flush();
  writer->submit({numbered(3, 3)});
  writer->record("plant", {2});
  writer.reset();
  CHECK(kept().at(0).sequence == 3);
  CHECK(ask("SELECT sequence FROM position") == 2);
}

TEST_CASE_FIXTURE(RunningWriter,
                  "a position is saved by itself, and then nothing more is written") {
  writer->submit({numbered(1, 2)});
  writer->flush();
  writer->record("plant", {1});
  writer->record("plant", {2});
  REQUIRE(eventually([this] { return commits == 2; }));
  CHECK(kept().empty());
  writer->submit({});
  std::this_thread::sleep_for(50ms);
  writer.reset();
  CHECK(commits == 2);
}

TEST_CASE_FIXTURE(RunningWriter, "a commit that fails is tried again until the disk recovers") {
  bool failed = false;
  {
    const UnwritableDisk disk;
    writer->submit({numbered(1, 2)});
    failed = commitFails();
    writer->submit({numbered(3, 4)});
  }
  CHECK(failed);
  REQUIRE(eventually([this] { return writer->extent().last == 4; }));
  CHECK(keptInOrder(4));
  CHECK(counters["store.dropped.unwritable"].total() == 0);
}

TEST_CASE_FIXTURE(RunningWriter, "while the disk fails, what overflows the queue is counted") {
  {
    const UnwritableDisk disk;
    for (int number = 1; number <= 12; ++number)
      writer->submit({numbered(number, number, 1 << 20)});
  }
  CHECK(counters["store.dropped.unwritable"].total() == 4);
  REQUIRE(eventually([this] { return writer->extent().last == 8; }));
  CHECK(keptInOrder(8));
}

TEST_CASE_FIXTURE(RunningWriter, "a disk that is only slow loses nothing") {
  for (int number = 1; number <= 12; ++number) writer->submit({numbered(number, number, 1 << 20)});
  writer->flush();
  CHECK(keptInOrder(12));
}

TEST_CASE_FIXTURE(RunningWriter, "a stop does not wait for a failing disk, and counts the loss") {
  {
    const UnwritableDisk disk;
    writer->submit({numbered(1, 3)});
    writer->flush();
    writer.reset();
  }
  CHECK(counters["store.dropped.unwritable"].total() == 3);
}

TEST_CASE_FIXTURE(RunningWriter, "refusals that cannot be saved do not pile up") {
  bool took_more = true;
  {
    const UnwritableDisk disk;
    writer->submit({numbered(1, 1)});
    writer->flush();
    writer->record("plant", {1, std::vector<Refusal>(10'000, {2, "refused"})});
    took_more = writer->takesRefusals();
  }
  CHECK_FALSE(took_more);
  CHECK(eventually([this] { return writer->takesRefusals(); }));
}

TEST_CASE_FIXTURE(RunningWriter, "a message that an uplink has read is not corrected") {
  const Message early{.name = "rule", .body = "1970", .clock_unset = true};
  writer->submit({{early, early, early}});
  writer->flush();
  REQUIRE(writer->read("plant", 0, 1).size() == 1);
  REQUIRE(writer->read("plant", 1, 9999, Writer::Purpose::kCount).size() == 2);
  bool failed = false;
  {
    // The commit is repeated, and must correct each message just once.
    const UnwritableDisk disk;
    writer->submit({.messages = {early}, .correct = [](Message& late) { late.body += "+56"; }});
    failed = commitFails();
  }
  CHECK(failed);
  REQUIRE(eventually([this] { return writer->extent().last == 4; }));
  std::string bodies;
  for (const StoredMessage& stored : kept())
    bodies += stored.message.body + (stored.message.clock_unset ? "? " : " ");
  CHECK(bodies == "1970? 1970+56 1970+56 1970+56 ");
  CHECK(counters["store.corrected"].total() == 3);
}

}  // namespace
}  // namespace edge::store
