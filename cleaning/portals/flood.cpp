#include "cleaning/portals/flood.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

/// No reader gets through more tags than this while one load goes by.
constexpr std::size_t kLargestLoadOfSingles = 2000;
/// Fewer than this are ordinary weak tags.
constexpr std::size_t kManySingles = 20;
/// So many, coming for so long with no lull, are no load.
constexpr std::size_t kSinglesOfSlowFlood = 200;
constexpr Duration kLongestBurst = 10s;
constexpr Duration kLull = 1s;
constexpr Duration kFloodMemory = 5s;

}  // namespace

void FloodWatch::Singles::add(Time time) {
  ++count;
  first = std::min(first, time);
  last = std::max(last, time);
}

void FloodWatch::noteOverflow(Time now) { flooded_until_ = now + kFloodMemory; }

void FloodWatch::note(const Singles& singles, Time now) {
  const bool coming = singles.count >= kManySingles && now - singles.last < kLull;
  const bool lasting = coming && now - singles.first >= kLongestBurst;
  if (singles.count > kLargestLoadOfSingles || (coming && isFlooded(now)) ||
      (lasting && singles.count >= kSinglesOfSlowFlood)) {
    flooded_until_ = now + kFloodMemory;
  }
  unsure_ = coming && !lasting && !isFlooded(now);
}

}  // namespace edge::cleaning
