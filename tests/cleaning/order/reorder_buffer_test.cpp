#include "cleaning/order/reorder_buffer.h"

#include <algorithm>

#include "core/random.h"
#include "tests/support/support.h"

namespace edge::cleaning {
namespace {

using test::at;

constexpr ReaderId kFirst{0};
constexpr ReaderId kSecond{1};

struct Ordering : OrderedSink {
  void onReads(std::span<const Read> reads) override {
    for (const Read& read : reads) times.push_back(read.time);
  }
  void onObservation(const Observation& observation) override {
    positions_of_others.push_back(times.size());
    times.push_back(timeOf(observation));
  }
  void onProgress(ReaderId reader, Time time) override { progress[reader] = time; }
  void advanceTo(Time time) override {
    CHECK(time >= present);
    present = time;
  }

  void report(ReaderId reader, double received, const std::vector<double>& read_times) {
    Report made{reader, at(received), at(received)};
    for (const double time : read_times) made.reads.push_back({.time = at(time), .reader = reader});
    buffer.add(std::move(made));
    buffer.release(at(received));
  }

  std::vector<Time> times;
  std::vector<std::size_t> positions_of_others;
  std::map<ReaderId, Time> progress;
  Time present = kLongAgo;
  Counters counters;
  ReorderBuffer buffer{1s, *this, counters};
};

TEST_CASE_FIXTURE(Ordering, "a prompt reader's reads do not wait") {
  report(kFirst, 1, {1});
  CHECK(times == std::vector{at(1)});
  CHECK(buffer.delay() == 0s);
}

TEST_CASE_FIXTURE(Ordering, "reads wait as long as the tardiest reader has needed") {
  report(kSecond, 1, {0.7});
  report(kFirst, 2, {2});
  CHECK(buffer.earliest() == at(2));
  report(kSecond, 2.2, {1.9});
  buffer.release(at(2.3));
  CHECK(times == std::vector{at(0.7), at(1.9), at(2)});
  CHECK(counters["order.late"].total() == 0);
}

TEST_CASE_FIXTURE(Ordering, "a bad moment is forgotten within a minute") {
  report(kFirst, 1, {0.5});
  CHECK(buffer.delay() == 500ms);
  for (int second = 2; second < 63; ++second) buffer.release(at(second));
  CHECK(buffer.delay() == 0s);
}

TEST_CASE_FIXTURE(Ordering, "a stalled reader's backlog keeps its times and delays nobody") {
  report(kFirst, 20, {20});
  report(kSecond, 21, {5, 6, 7});
  CHECK(times == std::vector{at(20), at(5), at(6), at(7)});
  CHECK(buffer.delay() == 0s);
  CHECK(counters["order.late"].total() == 3);
}

TEST_CASE_FIXTURE(Ordering, "progress is passed on only as far as the reads have been") {
  report(kFirst, 1, {0.6, 1});
  CHECK(progress.at(kFirst) == at(0.6));
  buffer.release(at(9));
  CHECK(progress.at(kFirst) == at(1));
}

TEST_CASE_FIXTURE(Ordering, "an input takes its place among the reads") {
  Report made{kFirst, at(1), at(1), {{.time = at(0.9)}, {.time = at(0.5)}}};
  made.others.emplace_back(Input{.time = at(0.7)});
  buffer.add(std::move(made));
  buffer.drain(at(1));
  CHECK(times == std::vector{at(0.5), at(0.7), at(0.9)});
  CHECK(positions_of_others == std::vector<std::size_t>{1});
}

TEST_CASE_FIXTURE(Ordering, "a full buffer releases early instead of dropping") {
  report(kFirst, 1, {0});
  Report flood{kFirst, at(2), at(2)};
  flood.reads.resize(ReorderBuffer::kMostWaiting + 1, {.time = at(1.5)});
  buffer.add(std::move(flood));
  buffer.release(at(2));
  CHECK(times.size() == ReorderBuffer::kMostWaiting + 2);
  CHECK(counters["order.released_early"].total() == ReorderBuffer::kMostWaiting + 1);
}

TEST_CASE_FIXTURE(Ordering, "five disordered readers come out sorted and whole") {
  Random random(7);
  report(kFirst, 0.5, {0});
  for (int step = 0; step < 2000; ++step) {
    const double now = 1 + step * 0.01;
    report(
        static_cast<ReaderId>(random.below(5)), now,
        {now - random.between(0, 0.5), now - random.between(0, 0.5), now - random.between(0, 0.1)});
  }
  buffer.drain(at(30));
  CHECK(times.size() == 6001);
  CHECK(std::ranges::is_sorted(times));
}

}  // namespace
}  // namespace edge::cleaning
