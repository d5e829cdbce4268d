#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/place.h"
#include "edge-agent/config/site.h"
#include "tests/crash/fuse.h"
#include "tests/crash/sabotage.h"

namespace edge::crash {

/// All that a trial's course depends on.
struct Plan {
  std::uint64_t seed = 0;
  /// Makes it a short trial, whose first crash comes after this many steps.
  std::optional<int> first_crash;
  Sabotage sabotage = Sabotage::kNone;
};

/// What trials have been through.
struct Coverage {
  std::array<std::int64_t, kStepNames.size()> crashes_by_step{};
  std::int64_t crashes = 0;
  std::int64_t power_cuts = 0;
  std::int64_t crashes_in_recovery = 0;
  std::int64_t clean_stops = 0;
  std::int64_t repeats = 0;
  /// By rule or stream.
  std::map<std::string, std::int64_t> messages;
};

struct Outcome {
  /// The first promise that was broken, or "".
  std::string violation;
  bool first_run_crashed = false;
};

/// Runs a minute or so of a warehouse through an agent that keeps crashing, and then lets it
/// deliver in peace.
class Trials {
 public:
  /// `folder` gets the site's files. The store is in memory.
  explicit Trials(const std::filesystem::path& folder);

  Outcome run(const Plan& plan, Coverage& coverage) const;

 private:
  Site site_;
  std::vector<Place> places_;
};

}  // namespace edge::crash
