#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/observation.h"
#include "readers/simulator/activity.h"
#include "readers/simulator/interrogator.h"

namespace edge::readers::simulator {

/// What one tick of a simulation gave.
struct Tick {
  Time time;
  /// In the order in which the readers reported them, which is not quite that of their times.
  std::vector<Read> reads;
  std::vector<Input> inputs;
  /// Rows for the table `contents`, for each pallet that is about to appear.
  std::vector<TableChange> contents;
  std::vector<Fact> facts;
};

/// A seeded warehouse. It does no I/O and reads no clock, and its memory does not grow with time.
class Simulation {
 public:
  struct Options {
    std::string scenario = "warehouse";
    std::uint64_t seed = 1;
    /// No work begins after this long, and the simulation ends when all that has begun is done.
    /// Without it, the simulation ends only if its scenario runs out of work.
    std::optional<Duration> duration;
  };

  /// 2026-03-02T08:00:00Z. Every simulation starts then.
  static constexpr Time kStart{1'772'438'400s};
  static constexpr Duration kTickLength = 20ms;

  /// Throws Error.
  explicit Simulation(const Options& options);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  const Layout& layout() const { return stage_.world.layout; }

  /// The next tick, valid until the next call, or null after the last.
  const Tick* next();

 private:
  struct Planner {
    Activity activity;
    Time due;
  };

  void plan();
  void declareContents();
  void findEnd();

  Stage stage_;
  std::vector<Planner> planners_;
  std::vector<Interrogator> readers_;
  Time last_start_;
  Time end_ = kNever;
  Tick tick_{kStart};
};

}  // namespace edge::readers::simulator
