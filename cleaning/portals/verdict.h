#pragma once

#include <cstdint>
#include <string_view>

#include "cleaning/output/findings.h"

namespace edge::cleaning {

enum class Verdict : std::uint8_t {
  kPass,
  /// It stayed where it was.
  kParked,
  /// It left on the side that it came from.
  kTurnedBack,
  /// It was never near enough.
  kFaint,
  kOtherPortal,
  /// The trigger saw nothing go through.
  kNoTrigger,
  /// More of a pass that has been reported.
  kRepeat,
  /// One of very many tags that were each read once.
  kFlood,
};

/// As the `evidence` stream and the counters spell it.
constexpr std::string_view nameOf(Verdict verdict) {
  constexpr std::string_view kNames[] = {"pass",         "parked",     "turned_back", "faint",
                                         "other_portal", "no_trigger", "repeat",      "flood"};
  return kNames[indexOf(verdict)];
}

}  // namespace edge::cleaning
