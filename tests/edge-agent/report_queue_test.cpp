#include "edge-agent/live/report_queue.h"

#include <thread>

#include "cleaning/cleaner.h"
#include "cleaning/order/reorder_buffer.h"
#include "tests/support/support.h"

namespace edge::test {
namespace {

/// A queue on a clock of its own, in front of the cleaning of one shelf.
struct QueuedShelf final : cleaning::OrderedSink, EventSink {
  explicit QueuedShelf(ReportQueue::Limits limits)
      : queue(counters, limits, [this] { return now; }) {}

  /// One read each of the tags from `first` to `last`.
  void push(double time, int first, int last, std::int16_t centi_dbm = -6000) {
    now = at(time);
    Report report{.received = now, .progress = now};
    for (int number = first; number <= last; ++number) {
      const std::vector<std::uint8_t> bytes(12, static_cast<std::uint8_t>(number));
      report.reads.push_back(
          {.time = now, .epc = Epc::fromBytes(bytes), .antenna = 1, .centi_dbm = centi_dbm});
    }
    queue.push(std::move(report), "dock", {});
  }
  void pass() {
    for (Report& report : queue.take({}, {})) buffer.add(std::move(report));
    buffer.drain(now);
  }
  void run(int from, int to, int first, int last) {
    for (int second = from; second <= to; ++second) {
      push(second, first, last);
      pass();
    }
  }

  void onReads(std::span<const Read> all) override {
    reads.insert(reads.end(), all.begin(), all.end());
    cleaner.onReads(all);
  }
  void onObservation(const Observation& it) override { cleaner.onHealth(std::get<Health>(it)); }
  void onProgress(ReaderId reader, Time progress) override {
    cleaner.setProgress(reader, progress);
  }
  void advanceTo(Time time) override { cleaner.advanceTo(time); }
  void onEvent(const Event& event) override {
    if (event.stream == stream::kDeparture) departures_uncertain.push_back(event.uncertain);
  }

  Time now = at(0);
  Counters counters;
  ReaderNames readers;
  ReportQueue queue;
  cleaning::Cleaner cleaner{
      Setting::parse(R"(zones.shelf = {antennas = "dock:1", timeout = "3s"})"),
      {readers, counters, *this, {}, "run"}};
  cleaning::ReorderBuffer buffer{1s, *this, counters};
  std::vector<Read> reads;
  std::vector<bool> departures_uncertain;
};

TEST_CASE("a full queue holds a driver up, and loses nothing while its patience lasts") {
  QueuedShelf shelf({.capacity = 1, .patience = 1h});
  const std::jthread driver([&] {
    for (int count = 0; count < 50; ++count) shelf.queue.push({.reads = {Read()}}, "dock", {});
  });
  for (std::size_t taken = 0; taken < 50; ++taken) REQUIRE(shelf.queue.take(1h, {}).size() == 1);
  shelf.queue.wake();
  CHECK(shelf.queue.take(1h, {}).empty());
}

TEST_CASE("an overloaded queue merges repeats, then drops, and no tag departs for it") {
  QueuedShelf shelf({.capacity = 1, .patience = 1ms, .merged_reads = 8});
  shelf.run(0, 5, 1, 6);
  shelf.reads.clear();
  for (int second = 6; second <= 60; ++second)
    shelf.push(second, 1, 6, second == 30 ? -4000 : -6000);
  shelf.pass();

  // One report fitted. Of the other 54, four tags keep their first read and one for the rest.
  REQUIRE(shelf.reads.size() == 6 + 8);
  CHECK(shelf.reads.back().count == 53);
  CHECK(shelf.reads.back().centi_dbm == -4000);
  CHECK(shelf.reads.back().time == at(60));
  CHECK(shelf.counters["intake.merged"].total() == 4 * 52);
  CHECK(shelf.counters["intake.dropped.reads"].total() == 2 * 54);
  shelf.run(61, 62, 1, 5);
  CHECK(shelf.departures_uncertain.empty());
  shelf.run(63, 70, 1, 5);
  CHECK(shelf.departures_uncertain == std::vector{true});
}

TEST_CASE("an hour's suspend is no silence") {
  QueuedShelf shelf({});
  shelf.run(0, 5, 1, 6);
  shelf.run(3605, 3605, 1, 1);
  shelf.run(3606, 3607, 1, 5);
  CHECK(shelf.departures_uncertain.empty());
  shelf.run(3608, 3615, 1, 5);
  CHECK(shelf.departures_uncertain == std::vector{true});
}

}  // namespace
}  // namespace edge::test
