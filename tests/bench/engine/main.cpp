// Times the rule engine beside hand-written loops, and beside Esper when $ESPER_CLASSPATH is set.

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/error.h"
#include "tests/bench/engine/measure.h"
#include "tests/bench/engine/mix.h"

namespace edge::bench {
namespace {

constexpr double kMillion = 1e6;

struct Options {
  std::string workload;
  std::string query;
  std::size_t events = kStandardEvents;
  int runs = 5;
  bool workers = false;
};

struct Variant {
  std::string_view name;
  std::string_view title;
  Workload (*make)(std::size_t events);
};

constexpr std::array<Variant, 4> kVariants{{
    {"uniform", "10,000 tags drawn evenly",
     [](std::size_t events) { return uniformWorkload(events, kStandardTags); }},
    {"keys", "Ten times the tags",
     [](std::size_t events) { return uniformWorkload(events, 10 * kStandardTags); }},
    {"window", "Ten times the windows",
     [](std::size_t events) {
       Workload workload = uniformWorkload(events, kStandardTags);
       workload.stretch = 10;
       return workload;
     }},
    // Simulating a read takes far longer than running a rule on it.
    {"bursty", "A simulated warehouse's reads",
     [](std::size_t events) { return simulatedWorkload(std::min(events, kStandardEvents / 5)); }},
}};

void expectRows(std::string_view who, const Query& query, std::uint64_t rows, std::uint64_t right) {
  if (rows == right) return;
  throw Error(fmt::format("{}: {} gave {} rows instead of {}", query.name, who, rows, right));
}

void report(const Query& query, const Workload& workload, bool is_uniform, const Options& options) {
  const Measurement loop = measureLoop(query, workload, options.runs);
  if (is_uniform && options.events == kStandardEvents) {
    expectRows("the loop", query, loop.rows, query.known_rows);
  }
  const Measurement engine = measureEngine(query, workload, options.runs);
  expectRows("the engine", query, engine.rows, loop.rows);
  std::string line = fmt::format(
      "  {:10}{:>10}{:>9.1f}{:>8.1f}{:>8.0f}%{:>9.1f}", query.name, engine.rows,
      engine.events_per_second / kMillion, loop.events_per_second / kMillion,
      100 * engine.events_per_second / loop.events_per_second, engine.load_seconds * 1e3);
  if (const auto esper =
          is_uniform ? measureEsper(query, options.events, options.runs) : std::nullopt) {
    expectRows("Esper", query, esper->rows, loop.rows);
    line += fmt::format("   Esper {:.2f}, loaded in {:.1f} s; the engine is {:.1f} times as fast",
                        esper->events_per_second / kMillion, esper->load_seconds,
                        engine.events_per_second / esper->events_per_second);
  }
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

void run(const Options& options) {
  if (options.workers) return reportMix(options.events, options.runs);
  fmt::print("Rules, in millions of events a second: one thread, median of {} runs\n",
             options.runs);
  for (const Variant& variant : kVariants) {
    if (!options.workload.empty() && options.workload != variant.name) continue;
    const Workload workload = variant.make(options.events);
    fmt::print("{}: {} events, and {} rules in 'filters'\n", variant.title, workload.times.size(),
               workload.watched.size());
    fmt::print("  {:10}{:>10}{:>9}{:>8}{:>9}{:>9}\n", "query", "rows", "engine", "loop", "of loop",
               "load ms");
    for (const Query& query : queries()) {
      if (!options.query.empty() && options.query != query.name) continue;
      report(query, workload, variant.name == "uniform", options);
    }
  }
}

CLI::IsMember nameAmong(const auto& choices) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.emplace_back(choice.name);
  return CLI::IsMember(names);
}

}  // namespace
}  // namespace edge::bench

int main(int argc, char** argv) {
  using namespace edge::bench;
  Options options;
  CLI::App app("Times the rule engine beside hand-written loops. Fails if their rows differ.");
  app.add_option("--workload", options.workload, "Only this one")->check(nameAmong(kVariants));
  app.add_option("--query", options.query, "Only this one")->check(nameAmong(queries()));
  app.add_option("--events", options.events, "Events in a run")
      ->check(CLI::Range(1000, 50'000'000));
  app.add_option("--runs", options.runs, "Runs of each query")->check(CLI::Range(1, 1000));
  app.add_flag("--workers", options.workers, "Time a mix of rules on one worker and two instead");
  CLI11_PARSE(app, argc, argv);
  try {
    run(options);
  } catch (const edge::Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
  return 0;
}
