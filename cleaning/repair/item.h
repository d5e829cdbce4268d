#pragma once

#include <cstdint>
#include <list>
#include <vector>

#include "cleaning/output/findings.h"

namespace edge::cleaning {

struct Stay {
  PlaceId zone = PlaceId::kNowhere;
  Time arrived = kLongAgo;
  /// kNever while it lasts.
  Time left = kLongAgo;

  bool isOpen() const { return left == kNever; }

  static void archive(auto& self, auto& archive) { archive(self.zone, self.arrived, self.left); }
};

/// A tag that is packed in another or has others packed in it, and what has been seen of it.
struct Item {
  Epc epc;

  // Kept by Contents.
  Item* parent = nullptr;
  std::vector<Item*> children;
  /// Its place among its parent's children, and among all that are packed.
  std::size_t position = 0;
  std::list<Item*>::iterator age;

  /// When it was packed, or last seen with its parent.
  Time together = kLongAgo;
  /// It has been seen away from its parent since.
  bool apart = false;
  /// A zone or a passage has read it since it was packed.
  bool was_read = false;
  /// How often in a row its parent was read without it.
  std::uint8_t portal_misses = 0;
  std::uint8_t zone_misses = 0;
  /// The `end` of the latest movement reported for it.
  Time moved = kLongAgo;

  // Kept by LoadRepair.
  struct Crossing {
    PlaceId portal = PlaceId::kNowhere;
    Direction direction = Direction::kNone;
    bool inferred = false;
    Time time = kLongAgo;
    bool uncertain = false;
  } crossing;
  /// Its latest run of reads at any portal.
  Time portal_since = kLongAgo;
  Time portal_read = kLongAgo;
  std::uint8_t portal_reads = 0;
  /// It has passed a portal, whose load is yet to come.
  bool in_open_load = false;
  /// For an outermost item: the earliest such crossing of anything in it, or kNever.
  Time awaits_load = kNever;

  // Kept by ZoneRepair.
  /// Its last two stays as the zones have them.
  Stay stay;
  Stay earlier;
  /// `stay` is over, and has been weighed as evidence.
  bool stay_weighed = false;
  /// Where most of its children are or were.
  Stay implied;
  /// The stay that repair has reported for it.
  Stay inferred;
  bool review_due = false;

  /// Its parent may be taken to carry it.
  bool rides(int most_misses) const { return !apart && portal_misses < most_misses; }

  void seenWithParent(Time time) {
    together = std::max(together, time);
    apart = false;
    portal_misses = zone_misses = 0;
  }

  /// What has been seen of it. Its place in the forest, and what it waits for, are left out.
  static void archive(auto& self, auto& archive) {
    archive(self.together, self.apart, self.was_read, self.portal_misses, self.zone_misses,
            self.moved, self.crossing.portal, self.crossing.direction, self.crossing.inferred,
            self.crossing.time, self.crossing.uncertain, self.stay, self.earlier, self.stay_weighed,
            self.implied, self.inferred, self.review_due);
  }
};

/// True when so many of a container's children stand for the container itself. Fewer may have been
/// picked from it.
inline bool isQuorum(std::size_t present, std::size_t of) {
  return present >= 2 && 3 * present >= 2 * of;
}

}  // namespace edge::cleaning
