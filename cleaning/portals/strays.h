#pragma once

#include "cleaning/portals/grouping.h"
#include "cleaning/portals/levels.h"

/// Each of these looks at the members that still pass, and gives some of them another verdict. A
/// tag's own reads decide when they are clear; when they are not, the tags that moved with it do.
namespace edge::cleaning {

/// Tags read once, when there are implausibly many.
void rejectFlood(Group group, bool overflowing);
/// Tags that did not move, or never came near.
void rejectParkedAndFaint(Group group, const Levels& levels, bool has_sides);
/// Tags whose pass has just been reported. Follows findDirections().
void rejectRepeats(Group group);

/// From 0 to 1, and a half for no margin. A margin of `scale` gives about 0.85.
double chanceOf(double margin, double scale);

}  // namespace edge::cleaning
