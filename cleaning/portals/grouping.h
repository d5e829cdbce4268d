#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "cleaning/portals/visit.h"
#include "cleaning/tag_table.h"

namespace edge::cleaning {

/// A moving tag, while its portal looks at it.
struct Mover {
  Slot slot = kNoSlot;
  const Visit* visit = nullptr;
  Shape shape;
  /// Its own reads put it in the portal. Groups form around such tags.
  bool leads = false;

  /// How much its opinion counts in its group.
  double weight() const;
};

/// Tags that were in the portal at the same time, and so probably moved together.
struct Group {
  /// Never empty.
  std::vector<const Mover*> leaders;
  /// The other moving tags whose humps are nearest to this group. Most are strays.
  std::vector<const Mover*> others;
  /// The medians of the leaders' own.
  Time centre;
  Time start;
  Time end;
  float peak = kUnheard;

  /// How far before `start` and after `end` a member may still be at its nearest.
  Duration fringe() const;
  /// None of its leaders shows a hump.
  bool isGlimpsed() const;
};

/// In order of time. Groups are told apart by how long their tags stay near, so the same rule fits
/// a fast forklift and a slow belt. Centres `always_apart` from each other are never joined.
std::vector<Group> splitIntoGroups(std::span<const Mover> movers, Duration always_apart);

/// The median of `value` over `movers`, of which there is at least one.
template <typename Value>
auto medianOf(std::span<const Mover* const> movers, Value value) {
  std::vector<decltype(value(*movers.front()))> values;
  values.reserve(movers.size());
  for (const Mover* mover : movers) values.push_back(value(*mover));
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace edge::cleaning
