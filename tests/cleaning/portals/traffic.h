#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/random.h"
#include "tests/cleaning/rig.h"

namespace edge::test {

inline constexpr const char* kDoorSite = R"(
  portals.door.inside = ["r:1"]
  portals.door.outside = ["r:2"]
)";
inline constexpr const char* kGateSite = R"(portals.gate.antennas = ["r:1"])";

/// An antenna beside a straight way. Positions are metres along it, and grow outwards.
struct Post {
  std::string antenna;
  double position = 0;
  /// How it hears a tag right before it.
  double dbm = -48;
};
inline std::vector<Post> doorPosts() { return {{"r:1", -0.6}, {"r:2", 0.6}}; }
inline std::vector<Post> gatePosts() { return {{"r:1", 0}}; }

/// Times and positions, with steady motion between them.
using Way = std::vector<std::pair<double, double>>;

/// From 6 m before the portal to 6 m behind it. A negative speed goes inwards.
Way through(double crossing, double speed = 1.5);

/// The tags numbered from `first`, sorted as a load lists them.
std::vector<Epc> tags(std::uint32_t first, std::uint32_t count);

/// Collects what antennas read of tags that go by, and the windows of a photocell at "r:1".
class Traffic {
 public:
  explicit Traffic(CleaningRig& rig, std::uint64_t seed = 1) : rig_(rig), random_(seed) {}

  /// The tags lie up to 0.3 m apart and differ by up to 6 dB. Each is tried 6 times a second.
  void move(const std::vector<Epc>& epcs, const Way& way, const std::vector<Post>& posts);
  void add(double time, std::string_view antenna, const Epc& epc, std::optional<double> dbm);
  void block(double start, double end);

  /// Feeds all that comes before `time` and has not been fed, in order.
  void playUntil(double time);
  /// Feeds the rest, and waits a minute.
  void play();

 private:
  CleaningRig& rig_;
  Random random_;
  std::vector<Read> reads_;
  std::vector<std::pair<double, bool>> inputs_;
  double last_ = 0;
};

}  // namespace edge::test
