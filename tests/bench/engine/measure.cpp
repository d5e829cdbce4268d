#include "tests/bench/engine/measure.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <sstream>

#include "rules/engine.h"

namespace edge::bench {
namespace {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point started_ = Clock::now();
};

struct RowCounter final : EventSink {
  void onEvent(const Event& /*event*/) override { ++rows; }
  std::uint64_t rows = 0;
};

Measurement medianOf(int count, const std::function<Measurement()>& run) {
  std::vector<Measurement> runs(count);
  std::ranges::generate(runs, run);
  for (const Measurement& each : runs) {
    if (each.rows != runs.front().rows) throw Error("two runs gave different numbers of rows");
  }
  const auto median = [&](double Measurement::* figure) {
    std::ranges::sort(runs, {}, figure);
    return runs[runs.size() / 2].*figure;
  };
  return {runs.front().rows, median(&Measurement::events_per_second),
          median(&Measurement::load_seconds)};
}

Measurement runEngine(const std::shared_ptr<const Source>& file, const Workload& workload) {
  Catalog catalog;
  NoTargets targets;
  const Calendar calendar;
  Counters counters;
  RowCounter counter;
  const auto complain = [](std::string_view line) { fmt::print(stderr, "{}\n", line); };

  const Stopwatch loading;
  rules::Engine engine({&file, 1}, {catalog, targets, calendar, counters, complain});
  const double load_seconds = loading.seconds();
  for (const std::string& rule : engine.ruleNames()) engine.listen(*catalog.find(rule), counter);
  const std::optional<StreamId> stream = catalog.find("seen");
  if (!stream) throw Error("the engine did not declare the stream");

  const Stopwatch running;
  const Value* fields = workload.fields.data();
  for (const Time time : workload.times) {
    engine.push({.stream = *stream,
                 .time = time,
                 .start = time,
                 .end = time,
                 .fields = {fields, Workload::kFields}});
    fields += Workload::kFields;
  }
  for (Time due = engine.nextDeadline(); due != kNever; due = engine.nextDeadline()) {
    engine.advanceTo(due);
  }
  return {counter.rows, static_cast<double>(workload.times.size()) / running.seconds(),
          load_seconds};
}

std::string outputOf(const std::string& command) {
  std::FILE* pipe = popen(command.c_str(), "r");
  if (pipe == nullptr) throw Error("cannot run " + command);
  std::string output;
  std::array<char, 256> part{};
  while (std::fgets(part.data(), part.size(), pipe) != nullptr) output += part.data();
  if (pclose(pipe) != 0) throw Error("this failed: " + command);
  return output;
}

}  // namespace

Measurement measureEngine(const Query& query, const Workload& workload, int runs) {
  const auto file = std::make_shared<const Source>(Source{"bench.sql", ruleFile(query, workload)});
  return medianOf(runs, [&] { return runEngine(file, workload); });
}

Measurement measureLoop(const Query& query, const Workload& workload, int runs) {
  return medianOf(runs, [&] {
    const Stopwatch running;
    const std::uint64_t rows = query.loop(workload, query.window * workload.stretch);
    return Measurement{rows, static_cast<double>(workload.plain.size()) / running.seconds()};
  });
}

std::optional<Measurement> measureEsper(const Query& query, std::size_t events, int runs) {
  if (std::getenv("ESPER_CLASSPATH") == nullptr) return std::nullopt;
  std::istringstream lines(outputOf(fmt::format(R"(java -cp "$ESPER_CLASSPATH" "{}" {} {} {})",
                                                ESPER_DRIVER, query.name, events, runs)));
  return medianOf(runs, [&] {
    Measurement run;
    if (!(lines >> run.rows >> run.events_per_second >> run.load_seconds)) {
      throw Error("the Esper driver printed " + quote(lines.str()));
    }
    return run;
  });
}

}  // namespace edge::bench
