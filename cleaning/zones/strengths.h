#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "cleaning/power.h"
#include "core/ids.h"

namespace edge::cleaning {

/// What a read adds to its zone's strength: its power to the 1.5th, so that ten times as many
/// reads make up for only 6.7 dB. How often a zone reads a tag also depends on its reader's dwell
/// and its other tags, and a moment close to an antenna must outweigh the reflections that reach
/// every antenna of a room.
inline float weightOf(const Read& read) {
  const float power = powerOf(centiDbmOf(read));
  return power * std::sqrt(power);
}

/// How strongly a tag's own zone and its three strongest rivals have lately read it: each a fading
/// sum of weightOf().
class Strengths {
 public:
  Strengths() = default;
  explicit Strengths(PlaceId home) { zones_[kHome] = home; }

  PlaceId home() const { return zones_[kHome]; }
  float ofHome() const { return sums_[kHome]; }
  float ofBestRival() const { return std::max({sums_[1], sums_[2], sums_[3]}); }
  /// False too for a zone that last read the tag minutes ago.
  bool hasHeard(PlaceId zone) const {
    const auto at = static_cast<std::size_t>(std::ranges::find(zones_, zone) - zones_.begin());
    return at < kZones && sums_[at] > kForgotten;
  }

  void addToHome(float weight) { sums_[kHome] += weight; }
  /// Gives the rival's strength. A new rival takes the place of the weakest.
  float addToRival(PlaceId zone, float weight) { return sums_[placeFor(zone)] += weight; }

  void fade(float factor) {
    for (float& sum : sums_) sum = std::max(sum * factor, kForgotten);
  }

  /// No rival is left stronger than the new home, or its next stray read would pull the tag away.
  void moveHomeTo(PlaceId zone) {
    const std::size_t at = placeFor(zone);
    std::swap(zones_[kHome], zones_[at]);
    std::swap(sums_[kHome], sums_[at]);
    levelRivals();
  }
  void levelRivals() {
    for (float& sum : sums_) sum = std::min(sum, sums_[kHome]);
  }

  /// A zone that becomes kNowhere is forgotten.
  void renumber(auto&& new_id_of) {
    for (std::size_t at = 0; at < kZones; ++at) {
      zones_[at] = new_id_of(zones_[at]);
      if (zones_[at] == PlaceId::kNowhere) sums_[at] = 0;
    }
  }

  /// Most tags have no rival, so only the places in use are written.
  static void archive(auto& self, auto& archive) {
    std::uint8_t used = 0;
    for (std::size_t at = 0; at < kZones; ++at) {
      if (self.zones_[at] != PlaceId::kNowhere) used |= 1U << at;
    }
    archive(used);
    for (std::size_t at = 0; at < kZones; ++at) {
      if ((used >> at & 1U) != 0) archive(self.zones_[at], self.sums_[at]);
    }
  }

 private:
  static constexpr std::size_t kHome = 0;
  static constexpr std::size_t kZones = 4;
  /// Below the weakest read, and well short of denormal numbers, which are slow.
  static constexpr float kForgotten = 1e-19F;

  std::size_t placeFor(PlaceId zone) {
    std::size_t weakest = 1;
    for (std::size_t at = 1; at < kZones; ++at) {
      if (zones_[at] == zone) return at;
      if (sums_[at] < sums_[weakest]) weakest = at;
    }
    zones_[weakest] = zone;
    sums_[weakest] = 0;
    return weakest;
  }

  std::array<float, kZones> sums_{};
  std::array<PlaceId, kZones> zones_{PlaceId::kNowhere, PlaceId::kNowhere, PlaceId::kNowhere,
                                     PlaceId::kNowhere};
};

}  // namespace edge::cleaning
