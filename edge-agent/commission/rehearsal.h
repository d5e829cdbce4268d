#pragma once

#include <map>
#include <string>

#include "edge-agent/commission/notes.h"
#include "edge-agent/commission/plan.h"

namespace edge::commission {

/// What the agent would have made of a walk.
struct Rehearsal {
  /// By the portals at which the tag passed.
  std::map<PlaceId, cleaning::Direction> passes;
  /// Each portal's last word on it, such as "faint".
  std::map<PlaceId, std::string> verdicts;
};

/// Throws Error for a fault in the tables that cleaning reads.
void checkRehearsable(const Plan& plan);

/// Runs the walk through the site's own cleaning, as if the agent had just started.
Rehearsal rehearse(const Plan& plan, const Outcome& walk);

/// "a pass out at door-1", or "no pass".
std::string describePasses(const Plan& plan, const Rehearsal& rehearsal);

}  // namespace edge::commission
