#pragma once

#include "cleaning/portals/grouping.h"

/// Which way tags went at a portal with two sides.
namespace edge::cleaning {

/// True when the tag's own reads start clearly on one side and end clearly on the other.
bool showsCrossing(const Mover& mover);

/// Gives each member that still passes its direction, or finds that it turned back.
void findDirections(Group group);

}  // namespace edge::cleaning
