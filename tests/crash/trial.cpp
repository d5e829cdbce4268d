#include "tests/crash/trial.h"

#include "edge-agent/journal/history.h"
#include "tests/crash/process.h"
#include "tests/crash/vfs.h"

namespace edge::crash {
namespace {

constexpr int kTurns = 60;
constexpr int kTurnsOfShortTrial = 8;

class Trial {
 public:
  Trial(const Site& site, const std::vector<Place>& places, const Plan& plan, Coverage& coverage)
      : site_(site),
        plan_(plan),
        coverage_(coverage),
        random_(plan.seed),
        warehouse_(random_.next()),
        vfs_(fuse_, {10 + static_cast<int>(random_.below(60)), plan.sabotage == Sabotage::kNoSync}),
        judge_(site, places),
        turns_left_(plan.first_crash ? kTurnsOfShortTrial : kTurns) {}

  void run() {
    for (int steps = plan_.first_crash.value_or(drawLifeSpan()); turns_left_ > 0;
         steps = drawLifeSpan()) {
      fuse_.arm(steps);
      live();
      goThroughDowntime();
    }
    fuse_.arm(std::nullopt);
    Process last = makeProcess();
    last.start();
    last.turn();
    last.drain();
    judge_.close(address_, kUplinks);
    if (judge_.committed().empty() || judge_.committed().back().name != "rung")
      throw Violation("flow: the last input gave no message");
    coverage_.repeats += judge_.repeats();
    for (const Message& message : judge_.committed()) ++coverage_.messages[message.name];
  }

  bool firstRunCrashed() const { return first_run_crashed_; }

 private:
  /// In steps. Many are so few that recovery is cut short.
  int drawLifeSpan() { return static_cast<int>(random_.below(random_.chance(0.4) ? 30 : 400)); }

  Process makeProcess() {
    return {site_, address_, ++runs_, warehouse_, {random_, fuse_, judge_, plan_.sabotage}};
  }

  /// Until it crashes or is stopped.
  void live() {
    Process process = makeProcess();
    bool has_started = false;
    try {
      process.start();
      has_started = true;
      while (turns_left_-- > 0 && !random_.chance(0.02)) process.turn();
      process.stop();
    } catch (const Crash&) {  // NOLINT(bugprone-empty-catch): the fuse tells.
    } catch (const Error&) {
      if (!fuse_.blownAt()) throw;
    }
    process.breakConnections();
    const auto step = fuse_.blownAt();
    ++(step ? coverage_.crashes : coverage_.clean_stops);
    if (step) ++coverage_.crashes_by_step.at(static_cast<std::size_t>(*step));
    if (runs_ == 1) first_run_crashed_ = step.has_value();
    if (!has_started) ++coverage_.crashes_in_recovery;
  }

  void goThroughDowntime() {
    // Or every trial of a sweep would go on alike.
    random_ = Random(random_.next() + static_cast<std::uint64_t>(plan_.first_crash.value_or(0)));
    if (random_.chance(0.65)) {
      vfs_.cutPower(random_);
      ++coverage_.power_cuts;
    }
    warehouse_.wait(250ms * random_.below(random_.chance(0.2) ? 200 : 8));
    // A board whose clock is behind when it boots.
    if (random_.chance(0.05)) warehouse_.wait(-30s);
  }

  const Site& site_;
  Plan plan_;
  Coverage& coverage_;
  store::Address address_{site_.data_dir, Vfs::kName};
  Random random_;
  Warehouse warehouse_;
  Fuse fuse_;
  Vfs vfs_;
  Judge judge_;
  int turns_left_;
  int runs_ = 0;
  bool first_run_crashed_ = false;
};

}  // namespace

Trials::Trials(const std::filesystem::path& folder)
    : site_(makeSite(folder)), places_(journal::Understudy(site_).pipeline.places()) {}

Outcome Trials::run(const Plan& plan, Coverage& coverage) const {
  Trial trial(site_, places_, plan, coverage);
  Outcome outcome;
  try {
    trial.run();
  } catch (const Violation& violation) {
    outcome.violation = violation.what();
  } catch (const Error& error) {
    outcome.violation = std::string("error: ") + error.what();
  }
  outcome.first_run_crashed = trial.firstRunCrashed();
  return outcome;
}

}  // namespace edge::crash
