#pragma once

#include <list>
#include <string>
#include <vector>

#include "core/ids.h"
#include "readers/simulator/goods.h"
#include "readers/simulator/layout.h"
#include "readers/simulator/track.h"

namespace edge::readers::simulator {

/// Something that really happened: the ground truth against which cleaning is scored.
struct Fact {
  enum class Kind {
    /// The goods went through a portal.
    kLoad,
    /// They came near a portal and did not go through.
    kStray,
    /// They stood in a zone.
    kStay,
  };

  Kind kind = Kind::kLoad;
  PlaceId area{};
  /// A word for how it came about, such as "turn_back", by which failures are grouped.
  std::string situation;
  /// "in", "out", or "" at a portal without sides.
  std::string direction;
  /// For a load, both are its crossing, unless it was built up in the portal. `end` is kNever for
  /// as long as it is not yet planned.
  Time start;
  Time end = kNever;
  std::vector<Epc> epcs;
  /// Those of `epcs` that the area's antennas did not read within kFactMargin of that time.
  std::vector<Epc> unread;
};

/// About as long as a slow forklift is within a portal's reach, on either side of it.
inline constexpr Duration kFactMargin = 3s;

/// Goods on the move or at rest, or a forklift without any.
struct Carrier {
  Goods goods;
  Track track;
  /// A forklift is behind the goods whenever they move.
  bool on_forklift = false;
  /// When it is out of every reader's reach for good.
  Time gone = kNever;
  /// Those that are not yet over.
  std::vector<Fact> facts;
  /// True once its contents have been given out, as a packing list would be.
  bool declared = false;

  bool isThere(Time time) const { return time >= track.start() && time < gone; }
  bool hasForklift(Time time) const { return on_forklift && track.isMoving(time, 3s); }

  /// Notes that the latest move takes it through `portal`, and gives the time at which it does.
  Time noteLoad(const Layout& layout, PlaceId portal, std::string situation);
  /// Notes a fact that lasts from the end of its track to the next call of moveOn().
  void noteRest(Fact::Kind kind, PlaceId area, std::string situation);
  void note(Fact fact);

  /// Ends its rest, at `time` or when its track ends if that is later.
  Track& moveOn(Time time);
  /// It is gone when its track ends.
  void vanish() { gone = track.end(); }
};

/// How far behind the centre of its pallet a forklift's own centre is, and its tail.
inline constexpr double kForkliftCentre = 1.5;
inline constexpr double kForkliftTail = 2.6;

/// A time in which a portal reads nothing, as when a cage is left in front of its antennas.
struct BlindSpell {
  PlaceId area{};
  Time start;
  Time end;
};

/// All that exists at present, with its plans.
struct World {
  Layout layout;
  /// A list, since plans keep pointers to the carriers that have not vanished.
  std::list<Carrier> carriers;
  std::vector<BlindSpell> blind_spells;

  Carrier& add(Goods goods, Time time, Pose pose, bool on_forklift);

  bool isBlocked(const Photocell& photocell, Time time) const;
  bool isBlind(PlaceId area, Time time) const;

  /// Moves the facts that are over at `time` to `facts`, and forgets what is gone.
  void retire(Time time, std::vector<Fact>& facts);
};

}  // namespace edge::readers::simulator
