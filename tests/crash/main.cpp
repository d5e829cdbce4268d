// Crashes a simulated agent at every step of commit and delivery, and judges what comes of it:
//   crash-simulation FOLDER SEEDS [FIRST_SEED]
// FOLDER is made, and gets the site's files. See docs/crash-simulation.md.

#include <fmt/core.h>

#include <cstdio>
#include <stdexcept>

#include "tests/crash/trial.h"

namespace {

using namespace edge::crash;

/// Each seed that is a multiple of this is also tried with a crash at each of its steps in turn.
constexpr std::uint64_t kSeedsPerSweep = 500;
/// Fewer may miss a kind of step or rule by chance.
constexpr std::uint64_t kSeedsForCoverage = 30;
/// The rules that emit, and the two forwarded streams.
constexpr std::size_t kKindsOfMessage = 17;
constexpr std::uint64_t kSeedsToFindSabotage = 30;

class Simulation {
 public:
  explicit Simulation(const std::filesystem::path& folder) : trials_(folder) {}

  void trySeed(std::uint64_t seed) {
    attempt({seed});
    if (seed % kSeedsPerSweep != 0) return;
    // Until the agent outlives its fuse.
    for (int steps = 0; attempt({seed, steps}); ++steps) ++swept_steps_;
  }

  /// `promise` is the one that the judge should name.
  void trySabotage(std::string_view name, Sabotage sabotage, std::string_view promise) {
    Coverage unused;
    for (std::uint64_t seed = 0; seed < kSeedsToFindSabotage; ++seed) {
      const Outcome outcome = trials_.run({.seed = seed, .sabotage = sabotage}, unused);
      if (!outcome.violation.starts_with(promise)) continue;
      fmt::print("  {:34} found ({})\n", name, promise);
      return;
    }
    fail(fmt::format("the judge did not find this: {}", name));
  }

  void checkCoverage() {
    for (std::size_t step = 0; step < kStepNames.size(); ++step) {
      if (coverage_.crashes_by_step.at(step) == 0)
        fail(fmt::format("no crash came at this step: {}", kStepNames.at(step)));
    }
    if (coverage_.messages.size() != kKindsOfMessage) fail("some rule gave no message");
  }

  void report(std::uint64_t seeds) const {
    fmt::print("{} seeds, and {} trials that crash at one step after another\n", seeds,
               swept_steps_);
    fmt::print("{} crashes, {} of them in recovery; {} clean stops; {} power cuts\n",
               coverage_.crashes, coverage_.crashes_in_recovery, coverage_.clean_stops,
               coverage_.power_cuts);
    for (std::size_t step = 0; step < kStepNames.size(); ++step)
      fmt::print("  about to {:25} {}\n", kStepNames.at(step), coverage_.crashes_by_step.at(step));
    std::int64_t messages = 0;
    for (const auto& [name, count] : coverage_.messages) messages += count;
    fmt::print("{} messages of {} kinds committed; {} repeats, each with its id\n", messages,
               coverage_.messages.size(), coverage_.repeats);
  }

  int failures() const { return failures_; }

 private:
  /// False if the first run ended without a crash.
  bool attempt(const Plan& plan) {
    const Outcome outcome = trials_.run(plan, coverage_);
    if (!outcome.violation.empty()) {
      const std::string step = plan.first_crash ? fmt::format(", step {}", *plan.first_crash) : "";
      fail(fmt::format("seed {}{}: {}", plan.seed, step, outcome.violation));
    }
    return outcome.first_run_crashed;
  }

  void fail(const std::string& why) {
    ++failures_;
    fmt::print("FAILED {}\n", why);
    std::fflush(stdout);
  }

  Trials trials_;
  Coverage coverage_;
  int swept_steps_ = 0;
  int failures_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 2)
    throw std::invalid_argument("usage: crash-simulation FOLDER SEEDS [FIRST_SEED]");
  const std::uint64_t seeds = std::stoull(words[1]);
  const std::uint64_t first = words.size() > 2 ? std::stoull(words[2]) : 0;
  std::filesystem::create_directories(words[0]);

  Simulation simulation(words[0]);
  for (std::uint64_t seed = first; seed < first + seeds; ++seed) simulation.trySeed(seed);
  simulation.report(seeds);
  if (seeds >= kSeedsForCoverage) simulation.checkCoverage();

  fmt::print("Faults put in on purpose\n");
  simulation.trySabotage("synchronous = OFF", Sabotage::kNoSync, "durability");
  simulation.trySabotage("sending before the commit", Sabotage::kSendBeforeCommit, "invented");
  simulation.trySabotage("a new id for a repeat", Sabotage::kNewIdForRepeat, "invented");
  simulation.trySabotage("not waiting for the answer", Sabotage::kSettleWhenSent, "order");
  simulation.trySabotage("never reconnecting", Sabotage::kNeverReconnect, "delivery");
  simulation.trySabotage("starting with no state", Sabotage::kRecoverNothing, "state");
  simulation.trySabotage("emitting twice", Sabotage::kEmitTwice, "results");
  fmt::print("{} failures\n", simulation.failures());
  return simulation.failures() == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
