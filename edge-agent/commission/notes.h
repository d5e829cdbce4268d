#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/observation.h"
#include "core/reader_names.h"

namespace edge::commission {

/// A signal strength in dBm, or a difference of two in dB.
using Decibels = double;

/// Each antenna that heard a tag, and how well.
using Hearing = std::map<Port, Decibels>;
/// The tags that were heard in some seconds, with each antenna's strongest read.
using Census = std::unordered_map<Epc, Hearing, Epc::Hash>;

/// What came of one step.
struct Outcome {
  /// Of the test tag only, in the order of their times.
  std::vector<Read> reads;
  std::vector<Input> inputs;
  /// What the person saw of an output.
  bool looked_safe = true;
  bool flashed = true;
};

/// All that a walk test has shown.
struct Notes {
  /// Empty when none was found.
  Epc tag;
  /// What lay about while the test tag was away.
  Census background;
  /// By step of the plan. Nothing for one that was not done.
  std::vector<std::optional<Outcome>> outcomes;
  /// The readers and antennas that were down at the end, and why.
  std::map<std::string, std::string> down;
  /// The readers that were lost on the way, and why.
  std::map<std::string, std::string> lost;
  /// False when the test was broken off.
  bool finished = false;
};

}  // namespace edge::commission
