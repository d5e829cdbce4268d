#include "tests/cleaning/zones/tracks.h"

namespace edge::test {
namespace {

constexpr const char* kSmallShelf = R"(
  cleaning.max_tags = 100
  zones.shelf.antennas = ["a:1"]
)";
constexpr std::uint32_t kFirstOfFlood = 1000;

/// A new tag every hundredth of a second from 10 s on, each read so many times.
std::vector<Track> floodOf(std::uint32_t tags, int reads_each) {
  std::vector<Track> tracks;
  for (std::uint32_t number = 0; number < tags; ++number) {
    const double time = 10 + number * 0.01;
    tracks.push_back({"a:1", kFirstOfFlood + number, time, time + (reads_each - 1) * 0.001, 0.001});
  }
  return tracks;
}

std::size_t mostPresent(const CleaningRig& rig) {
  std::size_t present = 0;
  std::size_t most = 0;
  for (const Cleaned& event : rig.events()) {
    present = event.stream() == "arrival" ? present + 1 : present - 1;
    most = std::max(most, present);
  }
  return most;
}

TEST_CASE("in a flood, tags seen once give way, so the shelf stays and a pallet arrives") {
  std::vector<Track> tracks = floodOf(1000, 1);
  for (std::uint32_t number = 0; number < 30; ++number) {
    tracks.push_back({"a:1", number, 0, 20, 2});
    tracks.push_back({"a:1", 30 + number, 15, 20, 0.2});
  }
  CleaningRig rig(kSmallShelf);
  play(rig, tracks);

  for (std::uint32_t number = 0; number < 60; ++number) CHECK(storyOf(rig, number) == "+shelf");
  CHECK(mostPresent(rig) == 100);
  CHECK(storyOf(rig, kFirstOfFlood) == "+shelf -shelf?");
  CHECK(storyOf(rig, kFirstOfFlood + 999) == "+shelf");
  CHECK(rig.counter("cleaning.dropped.tag_seen_once") == 1060 - 100);
  CHECK(rig.counter("cleaning.dropped.too_many_tags") == 0);
}

TEST_CASE("when every tag has been read again, new ones are refused until there is room") {
  CleaningRig rig(kSmallShelf);
  play(rig, floodOf(150, 2));
  CHECK(rig.events().size() == 100);
  CHECK(rig.counter("cleaning.dropped.too_many_tags") == 2 * 50);
  REQUIRE(rig.problems().size() == 1);
  CHECK(rig.problems()[0].find("max_tags") != std::string::npos);

  rig.read(60, "a:1", tag(1));
  CHECK(storyOf(rig) == "+shelf");
}

}  // namespace
}  // namespace edge::test
