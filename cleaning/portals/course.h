#pragma once

#include "cleaning/portals/grouping.h"

/// Which way tags went at a portal with two sides.
namespace edge::cleaning {

struct Heading {
  /// kNone when they left on the side that they came from.
  Direction direction = Direction::kNone;
  /// They clearly began on one side and ended on the other.
  bool evident = false;
  /// The log odds that `direction` is right.
  double odds = 0;
};

/// Of the group's leaders together.
Heading headingOf(const Group& group);
/// kNone unless the tag's own reads leave no doubt.
Direction certainDirectionOf(const Mover& mover);
/// True when the tag's own reads leave no doubt that it went the other way.
bool contradicts(const Mover& mover, Direction direction);

}  // namespace edge::cleaning
