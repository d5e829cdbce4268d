#pragma once

#include <optional>
#include <vector>

#include "cleaning/repair/routes.h"

namespace edge::cleaning {

/// Which places lead to which, and how quickly. Places that no link names are not on the plan, and
/// any move to or from them is possible.
class FloorPlan {
 public:
  static constexpr std::size_t kMostLinkedPlaces = 256;

  /// Reads `[[links]]`. Throws Error.
  FloorPlan(const Setting& links, const Layout& layout);

  bool isEmpty() const { return places_.empty(); }
  bool has(PlaceId place) const {
    return place != PlaceId::kNowhere && numbers_[indexOf(place)] != kAbsent;
  }
  bool hasTravelTimes() const { return has_travel_times_; }

  /// The least time that the move can take. Zero when the plan does not say.
  Duration travelTime(PlaceId from, PlaceId to) const;

  /// The places on the way with the fewest links. Nothing when there is no way, or no single one.
  std::optional<std::vector<Checkpoint>> between(PlaceId from, PlaceId to) const;

 private:
  static constexpr std::size_t kAbsent = kMostLinkedPlaces;

  /// From one place to another.
  struct Way {
    /// None when there is no way.
    std::optional<Duration> takes;
    /// The place before the last, or kAbsent when there is no single way with the fewest links.
    std::size_t last_but_one = kAbsent;
  };
  struct Link {
    std::size_t to;
    Duration takes;
  };

  std::size_t numberOf(const Setting& name);
  void findFewestLinks(std::size_t from);
  void findQuickest(std::size_t from);
  Direction directionThrough(PlaceId portal, PlaceId before, PlaceId after) const;

  const Layout& layout_;
  /// The plan numbers its places from 0. This gives the number by PlaceId, and `places_` the
  /// reverse.
  std::vector<std::size_t> numbers_;
  std::vector<PlaceId> places_;
  std::vector<std::vector<Link>> links_;
  std::vector<std::vector<Way>> ways_;
  bool has_travel_times_ = false;
};

}  // namespace edge::cleaning
