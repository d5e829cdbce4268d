#include "edge-agent/journal/decoder.h"

#include <random>

#include "edge-agent/journal/encoder.h"
#include "tests/support/support.h"

namespace edge::journal {
namespace {

struct EveryEntry {
  EveryEntry() {
    const StreamId declared = catalog.add({"weighed", {{"kg", {Kind::kReal}}}});
    const std::array kilos{Value::ofReal(1.5)};
    const std::array reading{Value::ofText("probe"), Value::ofReal(4)};
    Encoder encoder;
    encoder.onStart(test::at(0));
    encoder.onCheckpoint(test::at(0), "tables");
    encoder.onCalendar(test::at(0), Calendar());
    encoder.onImpaired(test::at(1), {5, {"weighed"}});
    encoder.onEvent({declared, {}, true, test::at(2), test::at(1), test::at(1.5), kilos}, catalog);
    encoder.onEvent({stream::kReading, {}, false, test::at(3), {}, {}, reading}, catalog);
    encoder.onTableChange({test::at(4), "t", TableChange::Op::kDelete, {{"k", kilos[0]}}, {}, "7"});
    encoder.onAlert("subject", "{}");
    encoder.onForwarded(test::at(4), 9, "{}");
    encoder.onBookmark("gateway a", "bytes");
    encoder.onReached(test::at(5));
    bytes = encoder.take().value_or(store::JournalChunk()).bytes;
  }

  Catalog catalog;
  std::string bytes;
};

TEST_CASE_FIXTURE(EveryEntry, "what is decoded encodes to the same bytes") {
  Encoder again;
  CHECK(decode(bytes, catalog, again));
  CHECK((again.take().value_or(store::JournalChunk()).bytes == bytes));
}

TEST_CASE_FIXTURE(EveryEntry, "a chunk with any bytes changed is read or refused") {
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string damaged = bytes;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    Encoder reader;
    refused += test::errorOf([&] { decode(damaged, catalog, reader); }) != "no error";
  }
  CHECK(refused > 500);
}

}  // namespace
}  // namespace edge::journal
