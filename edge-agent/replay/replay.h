#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/problems.h"
#include "edge-agent/exports/options.h"
#include "edge-agent/pipeline/pipeline.h"

namespace edge {

/// The `run` id of every replay, so that the same input gives the same ids.
inline constexpr const char* kReplayRunId = "replay";

struct ReplayTotals {
  std::uint64_t good_lines = 0;
  std::uint64_t bad_lines = 0;
  /// `file:line: cause` of the first bad line.
  std::string first_fault;
};

struct ReplayProgress {
  std::uint64_t lines = 0;
  /// From 0 to 1; nothing when an input is a pipe.
  std::optional<double> share;
};

struct ReplayInputs {
  /// Recordings and exports. "-" is standard input.
  std::vector<std::string> paths;
  exports::Options exports;
  /// Takes each skipped line with its place, and what else deserves a warning.
  ProblemSink problems;
  /// Called every few thousand lines.
  std::function<void(const ReplayProgress&)> on_progress;
  /// Whether time runs on after the last line.
  bool runs_on = true;
};

/// Feeds `pipeline` the files, merged by time, and then lets time run on until nothing is pending.
/// Throws Error when a file cannot be read, and before any input when an export is ambiguous.
ReplayTotals replayFiles(const ReplayInputs& inputs, const Site& site, Pipeline& pipeline);

}  // namespace edge
