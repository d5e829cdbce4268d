#include "tests/bench/engine/mix.h"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <sstream>

#include "core/random.h"
#include "rules/engine.h"
#include "tests/bench/engine/measure.h"
#include "tests/bench/engine/workload.h"

namespace edge::bench {
namespace {

std::string mixOfRules() {
  std::string text = "CREATE STREAM seen (epc EPC, zone TEXT, rssi REAL);\n";
  for (int number = 0; number < 50; ++number) {
    text += fmt::format(
        R"(CREATE RULE filter{0} AS SELECT epc FROM seen WHERE zone = 'z{1}' AND rssi > {4};
           CREATE RULE aggregate{0} AS SELECT epc, AVG(rssi) FROM seen [RANGE {3} SECONDS]
             WHERE zone = 'z{1}' GROUP BY epc HAVING COUNT(*) > 3;
           CREATE RULE join{0} AS
             SELECT a.epc FROM seen [RANGE {3}00 MILLISECONDS] a JOIN seen [RANGE {3}00 MILLISECONDS] b
             ON a.epc = b.epc WHERE a.zone = 'z{1}' AND b.zone = 'z{2}';
           CREATE RULE pattern{0} AS SELECT a.epc FROM SEQ(seen a, seen b) BY epc WITHIN {3}00 MILLISECONDS
             WHERE a.zone = 'z{1}' AND b.zone = 'z{2}';)",
        number, number % 8, (number + 1 + number / 8) % 8, 1 + number / 8, -45 - number / 8);
  }
  return text;
}

struct RowDigest final : EventSink {
  void onEvent(const Event& row) override {
    ++rows;
    digest = mixBits(digest ^ row.fields[0].hash()) + indexOf(row.stream) +
             static_cast<std::uint64_t>(row.time.time_since_epoch().count());
  }

  std::uint64_t rows = 0;
  std::uint64_t digest = 0;
};

/// For each core, the ticks that it has been busy and those in all.
std::vector<std::array<double, 2>> ticksOfCores() {
  std::vector<std::array<double, 2>> cores;
  std::ifstream file("/proc/stat");
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line) && line.starts_with("cpu")) {
    std::istringstream words(line.substr(line.find(' ')));
    std::array<double, 5> ticks{};  // User, nice, system, idle and waiting.
    for (double& count : ticks) words >> count;
    const double busy = ticks[0] + ticks[1] + ticks[2];
    cores.push_back({busy, busy + ticks[3] + ticks[4]});
  }
  return cores;
}

double heapBytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

struct MixRun {
  double seconds = 0;
  std::vector<double> core_percents;
  double heap_bytes = 0;
  std::uint64_t placements = 0;
  RowDigest rows;
};

MixRun runMix(const Workload& workload, std::size_t workers) {
  const auto stopwatch = [] { return std::chrono::steady_clock::now().time_since_epoch(); };
  const auto file = std::make_shared<const Source>(Source{"mix.sql", mixOfRules()});
  const double heap_before = heapBytes();
  Catalog catalog;
  NoTargets targets;
  const Calendar calendar;
  Counters counters;
  MixRun run;
  rules::Engine engine({&file, 1}, {catalog,
                                    targets,
                                    calendar,
                                    counters,
                                    [](std::string_view line) { fmt::print(stderr, "{}\n", line); },
                                    {},
                                    {},
                                    stopwatch});
  for (const std::string& rule : engine.ruleNames())
    engine.listen(catalog.find(rule).value_or(StreamId()), run.rows);
  engine.allowWorkers(workers);
  const StreamId seen = catalog.find("seen").value_or(StreamId());

  const auto ticks_before = ticksOfCores();
  const auto began = stopwatch();
  const Value* fields = workload.fields.data();
  for (const Time time : workload.times) {
    engine.push({.stream = seen,
                 .time = time,
                 .start = time,
                 .end = time,
                 .fields = {fields, Workload::kFields}});
    fields += Workload::kFields;
  }
  engine.flush();
  run.seconds = std::chrono::duration<double>(stopwatch() - began).count();
  const auto ticks = ticksOfCores();
  for (std::size_t core = 0; core < ticks.size(); ++core) {
    run.core_percents.push_back(100 * (ticks[core][0] - ticks_before[core][0]) /
                                (ticks[core][1] - ticks_before[core][1]));
  }
  run.heap_bytes = heapBytes() - heap_before;
  run.placements = counters["rules.placements"].total();
  return run;
}

}  // namespace

void reportMix(std::size_t events, int runs) {
  const Workload workload = uniformWorkload(events, 10'000);
  fmt::print("200 rules of four kinds over {} events, median of {} runs in turn\n", events, runs);
  fmt::print("Target: two workers give 1.6 times one, from a start on one thread\n");
  std::array<std::vector<MixRun>, 2> by_workers;
  for (int run = 0; run < runs; ++run) {
    for (const std::size_t workers : {1, 2}) {
      by_workers[workers - 1].push_back(runMix(workload, workers));
      if (by_workers[workers - 1].back().rows.digest != by_workers[0][0].rows.digest) {
        throw Error(fmt::format("{} workers gave other rows than one", workers));
      }
    }
  }
  for (std::vector<MixRun>& all : by_workers) {
    std::ranges::sort(all, {}, &MixRun::seconds);
    const MixRun& run = all[all.size() / 2];
    fmt::print(
        "  {}: {:.0f} events a second, {:.2f} times one; {} rows; cores {:.0f}% busy; heap {:.0f} "
        "MB; {} moves\n",
        &all == by_workers.data() ? "one" : "two", static_cast<double>(events) / run.seconds,
        by_workers[0][all.size() / 2].seconds / run.seconds, run.rows.rows,
        fmt::join(run.core_percents, "% and "), run.heap_bytes / 1e6, run.placements);
  }
}

}  // namespace edge::bench
