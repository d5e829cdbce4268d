#pragma once

#include <vector>

#include "readers/simulator/world.h"

namespace edge::readers::simulator {

/// Plans the journeys between the dock and the racks. Without racks it has no room and no stock.
class Storage {
 public:
  /// Takes its slots from the world's layout. The world must outlive it.
  void open(World& world, std::uint64_t seed);

  bool hasRoom(Time time) const;

  /// Takes a pallet from where its track ends to a rack, sometimes by way of the staging area.
  /// There must be room.
  void putAway(Carrier& pallet);

  /// Stands a new pallet in a rack. There must be room.
  void stock(Goods goods, Time time);

  /// Brings a pallet from a rack to the dock's side of the checkpoint, if one has stood long
  /// enough.
  Carrier* fetch(Time time);

 private:
  struct Slot {
    PlaceId zone{};
    Vec position;
    /// kNever while `pallet` is in it, or on its way.
    Time free = kLongAgo;
    Carrier* pallet = nullptr;
  };

  Slot* findFree(std::vector<Slot>& slots, Time time);
  void restInStaging(Carrier& pallet);
  void passCheckpoint(Carrier& pallet, std::vector<Vec> onward, const char* situation);

  World* world_ = nullptr;
  Random random_{0};
  std::vector<Slot> staging_;
  std::vector<Slot> racks_;
  /// When forklifts set off through the checkpoint, which takes one at a time.
  std::vector<Time> bookings_;
};

}  // namespace edge::readers::simulator
