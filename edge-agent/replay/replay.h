#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/problems.h"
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

/// Feeds `pipeline` the recordings, merged by time, and then lets time run on until nothing is
/// pending. Bad lines are skipped, and told to `problems` with their place. Throws Error when a
/// file cannot be read.
ReplayTotals replayRecordings(std::span<const std::string> paths, Pipeline& pipeline,
                              const ProblemSink& problems);

}  // namespace edge
