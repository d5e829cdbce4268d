#include <doctest/doctest.h>

#include "tests/cleaning/portals/traffic.h"

namespace edge::test {

TEST_CASE("a pallet is right in the middle of a flood of unique EPCs") {
  for (const int per_second : {30, 400}) {
    for (const bool sided : {true, false}) {
      CAPTURE(per_second);
      CAPTURE(sided);
      CleaningRig rig(std::string(sided ? kDoorSite : kGateSite) +
                      "\ncleaning.max_portal_tags = 600");
      Traffic traffic(rig);
      for (int at = 0; at < 25 * per_second; ++at) {
        traffic.add(1.0 * at / per_second, sided && at % 2 == 1 ? "r:2" : "r:1", tag(1000 + at),
                    -50);
      }
      traffic.move(tags(0, 12), through(15), sided ? doorPosts() : gatePosts());
      traffic.play();

      REQUIRE(rig.events("load").size() == 1);
      CHECK(rig.events("load")[0].epcs() == tags(0, 12));
      CHECK(rig.counter("cleaning.dropped.tag_seen_once") > 0);
      CHECK(rig.counter("cleaning.verdict.flood") > 0);
      CHECK(rig.events("sighting").size() == 12);
    }
  }
}

TEST_CASE("a load at a reader that reports each tag once is no flood") {
  CleaningRig rig(kGateSite);
  Traffic traffic(rig);
  for (std::uint32_t at = 0; at < 300; ++at) traffic.add(10 + at * 0.005, "r:1", tag(at), -55);
  traffic.play();
  REQUIRE(rig.events("load").size() == 1);
  CHECK(rig.events("load")[0].epcs() == tags(0, 300));
}

}  // namespace edge::test
