#pragma once

#include <functional>

#include "readers/simulator/storage.h"
#include "readers/simulator/world.h"

namespace edge::readers::simulator {

/// What activities share.
struct Stage {
  explicit Stage(std::uint64_t seed) : random(seed), goods(random.next()) {}

  World world;
  Storage storage;
  Random random;
  GoodsFactory goods;

  /// In m/s: from a careful walking pace to the most that a dock allows.
  double forkliftSpeed() { return random.between(0.9, 2.8); }
  Duration seconds(double least, double most) { return fromSeconds(random.between(least, most)); }
};

/// Plans one more piece of work, to begin no earlier than the time given, and says when it wants
/// to plan again.
using Activity = std::function<Time(Time)>;

/// Forklifts that receive, ship, stage and turn back at one door, with up to `longest_lull`
/// seconds between jobs.
Activity doorTraffic(Stage& stage, PlaceId door, double longest_lull);
/// Pallets and people that go along the dock, past every door.
Activity passersBy(Stage& stage);
Activity beltTraffic(Stage& stage, PlaceId belt);
/// Orders that are packed an item at a time.
Activity benchWork(Stage& stage, PlaceId bench);

/// The lane that runs along the dock, and where it leaves the readers' reach.
inline constexpr double kLaneY = 7.5;
inline constexpr double kOffStageX = 24;

}  // namespace edge::readers::simulator
