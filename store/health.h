#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.h"

namespace edge::store {

struct TimeSpan {
  Time oldest;
  Time newest;
};

struct Health {
  enum class State {
    kOk,
    /// What cannot be given up takes most of the cap.
    kNearlyFull,
    /// The cap is costing messages, or the disk is full.
    kFull,
    /// Commits fail for another reason.
    kFailing,
  };

  State state = State::kOk;
  /// Why the state is not ok.
  std::string reason;
  /// What became of a damaged file, if this run met one.
  std::string repair;
  std::int64_t used_bytes = 0;
  std::int64_t max_bytes = 0;
  std::optional<TimeSpan> journal;
  std::int64_t set_aside = 0;
  /// What the kernel has sent to the disk for this run's commits.
  std::int64_t written_bytes = 0;
};

constexpr std::string_view nameOf(Health::State state) {
  switch (state) {
    case Health::State::kOk:
      return "ok";
    case Health::State::kNearlyFull:
      return "nearly_full";
    case Health::State::kFull:
      return "full";
    case Health::State::kFailing:
      break;
  }
  return "failing";
}

}  // namespace edge::store
