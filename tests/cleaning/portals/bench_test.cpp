#include <doctest/doctest.h>

#include "tests/cleaning/portals/traffic.h"

namespace edge::test {
namespace {

constexpr const char* kBenchSite = R"(portals.bench = {antennas = ["r:1"], close_after = "4s"})";

void putDown(Traffic& traffic, std::uint32_t number, int from, int until) {
  for (int second = from; second < until; ++second) traffic.add(second, "r:1", tag(number), -50);
}

}  // namespace

TEST_CASE("a bench closes its load when no new tag has come for the set time") {
  CleaningRig rig(kBenchSite);
  Traffic traffic(rig);
  for (const int number : {0, 1, 2}) putDown(traffic, number, 3 * number, 60);
  putDown(traffic, 10, 20, 60);
  traffic.play();

  const auto loads = rig.events("load");
  REQUIRE(loads.size() == 2);
  CHECK(loads[0].epcs() == tags(0, 3));
  CHECK(loads[0].time == doctest::Approx(10));
  CHECK(loads[1].epcs() == tags(10, 1));
  CHECK(rig.events("pass").size() == 4);
}

TEST_CASE("a tag on a bench is new again after it was away, but not after it was hidden") {
  for (const int away : {10, 60}) {
    CleaningRig rig(kBenchSite);
    Traffic traffic(rig);
    putDown(traffic, 1, 0, 10);
    putDown(traffic, 1, 10 + away, 20 + away);
    traffic.play();
    CHECK(rig.events("load").size() == (away == 10 ? 1 : 2));
  }
}

TEST_CASE("a bench takes new tags in place of those that it read once long ago") {
  CleaningRig rig(std::string(kBenchSite) + "\ncleaning.max_portal_tags = 5");
  Traffic traffic(rig);
  for (std::uint32_t number = 100; number < 105; ++number) putDown(traffic, number, 0, 1);
  for (const int number : {0, 1, 2}) putDown(traffic, number, 10, 20);
  traffic.play();
  CHECK(rig.events("load").back().epcs() == tags(0, 3));
}

}  // namespace edge::test
