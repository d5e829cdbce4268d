#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <list>
#include <unordered_map>

#include "cleaning/repair/context.h"
#include "cleaning/repair/floor_plan.h"
#include "cleaning/repair/routes.h"

namespace edge::cleaning {

class Arrears;
class SavedSite;

/// Follows each tag along the routes and the floor plan, and fills in the places that it must have
/// gone by. It takes each tag's movements in the order they happened, and keeps that order.
///
/// A zone may catch a tag for a moment from afar, or just before it has reached a portal. So an
/// arrival that skips something is held for a few seconds, with what follows it, and only a stay
/// that lasts is a step on the way.
class Trails final : public MovementSink {
 public:
  /// Reads `[routes]` and `[[links]]`. Throws Error.
  Trails(const Setting& site, const RepairContext& context, MovementSink& next);

  void onMovement(Movement movement) override;

  Time nextDeadline() const { return holds_.empty() ? kNever : holds_.front().due; }
  void onDeadline();
  void flush();

  bool hasTravelTimes() const { return plan_.hasTravelTimes(); }
  /// True, and counted, when the tag cannot have come as far as this read's antenna yet. A place
  /// that keeps on reading the tag is believed all the same.
  bool isTooFar(const Read& read, const AntennaRole& role);

  // trails_state.cpp
  void save(ArchiveWriter& archive) const;
  void restore(ArchiveReader& archive, const SavedSite& site, Arrears& arrears);
  void recall(const Arrival& arrival);
  void recall(Departure departure);
  void recall(const Pass& pass);

 private:
  static constexpr std::array kNoGlimpses{PlaceId::kNowhere, PlaceId::kNowhere, PlaceId::kNowhere,
                                          PlaceId::kNowhere};

  struct Trail {
    Epc epc;
    /// The `end` of its latest movement.
    Time moved = kLongAgo;
    /// Its latest place on the floor plan, and its latest on a route, each with when it was there.
    PlaceId place = PlaceId::kNowhere;
    Time at_place = kLongAgo;
    Checkpoint checkpoint;
    Time at_checkpoint = kLongAgo;
    PlaceId portal = PlaceId::kNowhere;
    Time at_portal = kLongAgo;

    /// The zone that it has been reported to be in, and since when.
    PlaceId zone = PlaceId::kNowhere;
    Time arrived = kLongAgo;
    /// That stay was inferred here, and stands in for one that the zones still have open.
    bool stands_in = false;

    /// Zones that have read it for a moment since its latest step, newest first.
    std::array<PlaceId, 4> glimpsed_in = kNoGlimpses;
    /// An arrival that is in doubt, and what came after it.
    std::vector<Movement> held;
    Time held_since = kNever;

    /// Rises with each read from too far away, and drains with time.
    float insistence = 0;
    Time insisted = kLongAgo;

    void enter(const Arrival& arrival) {
      zone = arrival.zone;
      arrived = arrival.end;
      moved = std::max(moved, arrival.end);
    }

    static void archive(auto& self, auto& archive) {
      archive(self.epc, self.moved, self.place, self.at_place, self.checkpoint.place,
              self.checkpoint.direction, self.at_checkpoint, self.portal, self.at_portal, self.zone,
              self.arrived, self.stands_in, self.glimpsed_in);
    }
  };

  struct Hold {
    Time due;
    Epc epc;
    /// Tells it from a later hold of the same tag.
    Time since;
  };

  bool isIdle() const { return routes_.isEmpty() && plan_.isEmpty(); }
  Trail* find(const Epc& epc);
  Trail* findOrAdd(const Epc& epc, PlaceId place, Time time);
  void release(Trail& trail);
  void follow(Trail& trail, Movement movement, std::span<const Movement> later);
  void onDeparture(Trail& trail, Departure& departure) const;
  bool lasts(const Arrival& arrival, std::span<const Movement> later) const;
  /// Nothing for a jump that cannot be explained.
  std::optional<std::vector<Checkpoint>> skipped(const Trail& trail, Checkpoint reached,
                                                 Time time) const;
  void fillIn(Trail& trail, std::vector<Checkpoint> gap, Checkpoint reached, Time time);
  void note(Trail& trail, Checkpoint reached, Time time) const;

  const RepairContext& context_;
  Routes routes_;
  FloorPlan plan_;
  MovementSink& next_;
  /// The one that moved longest ago is first.
  std::list<Trail> trails_;
  std::unordered_map<Epc, std::list<Trail>::iterator, Epc::Hash> by_epc_;
  /// In order of time.
  std::deque<Hold> holds_;

  Counter& forgotten_;
  Counter& too_far_;
  Counter& unexplained_;
};

}  // namespace edge::cleaning
