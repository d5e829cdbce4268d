#include "transport/capture/batcher.h"

#include "tests/support/support.h"

namespace edge::transport::capture {
namespace {

/// Every other sequence, as an uplink sees when it does not take all.
store::StoredMessage eventNumbered(std::int64_t number, const std::string& namespaces = "") {
  return {2 * number,
          {Message::Type::kEpcis, "r", R"({"eventID":"<)" + std::to_string(number) + R"(>"})",
           namespaces}};
}

Batcher batcherOf(std::int64_t count) {
  Batcher batcher({500, 1 << 20});
  for (std::int64_t number = 1; number <= count; ++number) batcher.add({eventNumbered(number)});
  return batcher;
}

TEST_CASE("one bad event among 256 is found in few documents, wherever it is") {
  for (std::int64_t bad = 1; bad <= 256; bad += 15) {
    Batcher batcher = batcherOf(256);
    std::vector<store::Sequence> refused;
    std::size_t stored = 0;
    int documents = 0;
    for (; !batcher.empty(); ++documents) {
      const Batch batch = batcher.next({});
      if (batch.document.find("<" + std::to_string(bad) + ">") == std::string::npos) {
        stored += batch.events;
        batcher.accept(batch);
        continue;
      }
      for (const auto& it : batcher.refuse(batch, "bad").refusals) refused.push_back(it.sequence);
    }
    CHECK(refused == std::vector<store::Sequence>{2 * bad});
    CHECK(stored == 255);
    CHECK(documents <= 34);
  }
}

TEST_CASE("a document keeps within what was announced, to the byte") {
  for (std::size_t bytes = 300; bytes < 400; ++bytes) {
    Batcher batcher({500, 1 << 20});
    for (int number = 1; number < 30; ++number) {
      batcher.add({eventNumbered(number, number == 2 ? R"({"a":"a:","b":"b:","c":"c:"})" : "")});
    }
    batcher.announce({.bytes = bytes});
    CHECK(batcher.next({}).document.size() <= bytes);
    CHECK(batcher.next({}).events > 1);
  }
}

TEST_CASE("events share a document unless a prefix changes its meaning") {
  Batcher batcher({500, 1 << 20});
  batcher.add({eventNumbered(1), eventNumbered(2, R"({"a":"urn:a"})"),
               eventNumbered(3, R"({"b":"urn:b"})"), eventNumbered(4, R"({"a":"urn:new"})")});
  const Batch batch = batcher.next({});
  CHECK(batch.extensions == "a=urn:a,b=urn:b");
  CHECK(batch.document.find(R"({"a":"urn:a"},{"b":"urn:b"}])") != std::string::npos);
  CHECK(batch.last.id == "<3>");
  CHECK(batcher.accept(batch).position == 6);
}

}  // namespace
}  // namespace edge::transport::capture
