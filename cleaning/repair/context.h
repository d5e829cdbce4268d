#pragma once

#include <cstdint>

#include "cleaning/filters/filters.h"
#include "cleaning/layout/layout.h"
#include "cleaning/listening.h"
#include "cleaning/output/findings.h"
#include "cleaning/portals/portals.h"
#include "cleaning/silence_timers.h"
#include "cleaning/zones/zones.h"
#include "core/counters.h"

namespace edge::cleaning {

/// The numbers of `[repair]`.
struct RepairLimits {
  /// How many times in a row a packed tag may be missed, and still be inferred.
  int misses = 2;
  /// Of a parent's children, how many a portal must read for the rest to be inferred.
  double share = 0.66;
  std::uint32_t contents = 250'000;
  std::uint32_t trails = 250'000;
};

/// What repair may consult. Everything referred to outlives it.
struct RepairContext {
  const Layout& layout;
  const Listening& listening;
  const SilenceTimers& clock;
  const Filters& filters;
  const Zones& zones;
  const Portals& portals;
  Counters& counters;
  RepairLimits limits;

  /// Null when the zones do not know the tag.
  const ZoneTag* zoneTag(const Epc& epc) const {
    const Slot slot = zones.tags().find(epc);
    return slot == kNoSlot ? nullptr : &zones.tags()[slot];
  }

  /// False when `place` may have missed something between the two times for want of listening.
  bool wasListening(PlaceId place, Time from, Time to) const {
    return listening.downAntennas(place) == 0 && listening.resumedAt(place) <= from &&
           listening.heardUpTo(place) >= to;
  }
};

/// What each miss multiplies an inferred pass's confidence by. It is a convention, not a measure.
inline constexpr double kConfidenceOfInference = 0.9;

}  // namespace edge::cleaning
