#pragma once

#include <span>
#include <vector>

#include "cleaning/portals/verdict.h"
#include "cleaning/portals/visit.h"
#include "cleaning/tag_table.h"

namespace edge::cleaning {

/// A moving tag, while its portal looks at it.
struct Mover {
  Slot slot = kNoSlot;
  const Visit* visit = nullptr;
  Visit::Progress progress = Visit::Progress::kUnderWay;

  Verdict verdict = Verdict::kPass;
  Direction direction = Direction::kNone;
  /// The chance that a verdict of kPass is right.
  double confidence = 1;
  /// Its own reads show the motion, so the verdict does not rest on the silence after them.
  bool evident = false;

  const Shape& shape() const { return visit->shape(); }
  bool passes() const { return verdict == Verdict::kPass; }
  /// How much its opinion counts in its group.
  double weight() const;
};

/// Tags that crossed at about the same time, and so probably moved together.
using Group = std::span<Mover>;

/// Sorts `members` by crossing, and splits them into groups whose centres are at least `reach`
/// apart. Joining by centres, not by nearest members, keeps a straggler from bridging two loads.
std::vector<Group> splitIntoGroups(std::vector<Mover>& members, Duration reach);

/// The weighted mean crossing of the members that still pass, of which there is at least one.
Time centreOf(Group group);

}  // namespace edge::cleaning
