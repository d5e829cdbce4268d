#pragma once

#include <array>
#include <complex>
#include <optional>
#include <vector>

#include "readers/simulator/world.h"

namespace edge::readers::simulator {

/// A tag's answer as it reaches the reader, before the reader's own noise and rounding.
struct Reply {
  double rssi_dbm = 0;
  double phase_degrees = 0;
  /// How much more power the tag had than it needs.
  double margin_db = 0;
};

/// The radio field of one antenna. At a tag it is the sum of the direct wave, the hall's echoes,
/// and the reflections from forklifts. Fading is nothing but their interference, so it changes
/// with the channel and with movement, and not otherwise.
class Field {
 public:
  /// What lies between the antenna and a carrier: the shares of amplitude that get there.
  struct Path {
    double direct = 1;
    double indirect = 1;
  };

  Field(const Antenna& antenna, std::uint64_t seed);

  /// Notes where the loads and forklifts stand, for the calls that follow.
  void survey(const World& world, Time time);

  /// Nothing when none of the carrier's tags could be woken.
  std::optional<Path> pathTo(const World& world, const Carrier& carrier, const Pose& pose) const;

  /// Nothing when the tag gets too little power to answer.
  std::optional<Reply> reply(const Goods& goods, const Tag& tag, const Pose& pose, const Path& path,
                             Time time, std::uint32_t frequency_khz) const;

 private:
  struct Echo {
    Vec direction;
    double detour_metres = 0;
  };
  struct Obstacle {
    const Carrier* carrier = nullptr;
    Vec position;
    double height = 0;
    double loss_db = 0;
  };
  struct Reflector {
    Vec position;
    double metres = 0;
    double amplitude = 0;
  };

  double gainToward(Vec direction) const;
  std::complex<double> indirectWaves(Vec position, double hall, double waves_per_m) const;
  double slowLossDb(const Tag& tag, Time time) const;

  Antenna antenna_;
  std::uint64_t seed_;
  /// The power, above what a perfect tag needs, one metre along the main lobe.
  double budget_db_;
  std::array<Echo, 6> echoes_;
  std::vector<Obstacle> obstacles_;
  std::vector<Reflector> reflectors_;
};

}  // namespace edge::readers::simulator
