#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "core/ids.h"

namespace edge::cleaning {

/// The energy that a tag's own zone and its strongest rivals have lately received from it. Summing
/// linear power counts both how often and how strongly a zone reads the tag, and lets a moment
/// close to an antenna outweigh the reflections that reach every antenna of a room.
class Strengths {
 public:
  Strengths() = default;
  explicit Strengths(PlaceId home) { zones_[kHome] = home; }

  PlaceId home() const { return zones_[kHome]; }
  float ofHome() const { return energy_[kHome]; }
  void addToHome(float power) { energy_[kHome] += power; }

  /// Gives the rival's energy. A new rival takes the place of the weakest.
  float addToRival(PlaceId zone, float power) { return energy_[placeFor(zone)] += power; }

  bool hasHeard(PlaceId zone) const { return std::ranges::count(zones_, zone) != 0; }

  void fade(float factor) {
    // Stops short of denormal numbers, which are slow.
    for (float& energy : energy_) energy = std::max(energy * factor, 1e-25F);
  }

  void moveHomeTo(PlaceId zone) {
    const std::size_t at = placeFor(zone);
    std::swap(zones_[kHome], zones_[at]);
    std::swap(energy_[kHome], energy_[at]);
  }

  /// For a home that has fallen silent, whose energy would otherwise pull the tag back.
  void dropRival(PlaceId zone) {
    const std::size_t at = placeFor(zone);
    zones_[at] = PlaceId::kNowhere;
    energy_[at] = 0;
  }

 private:
  static constexpr std::size_t kHome = 0;
  static constexpr std::size_t kZones = 4;

  std::size_t placeFor(PlaceId zone) {
    std::size_t weakest = 1;
    for (std::size_t at = 1; at < kZones; ++at) {
      if (zones_[at] == zone) return at;
      if (energy_[at] < energy_[weakest]) weakest = at;
    }
    zones_[weakest] = zone;
    energy_[weakest] = 0;
    return weakest;
  }

  std::array<float, kZones> energy_{};
  std::array<PlaceId, kZones> zones_{PlaceId::kNowhere, PlaceId::kNowhere, PlaceId::kNowhere,
                                     PlaceId::kNowhere};
};

}  // namespace edge::cleaning
