#include <doctest/doctest.h>

#include "tests/cleaning/portals/traffic.h"

namespace edge::test {
namespace {

constexpr const char* kBeltSite = R"(portals.belt = {antennas = ["r:1"], trigger = "r:1"})";
constexpr double kBeltSpeed = 0.4;

}  // namespace

TEST_CASE("the offset between photocell and antenna is learnt, whichever comes first") {
  for (const double offset : {0.0, 2.0, -2.0, 4.0, -4.0}) {
    CAPTURE(offset);
    CleaningRig rig(kBeltSite);
    Traffic traffic(rig);
    std::vector<double> windows;
    double crossing = 20;
    for (const double gap : {0.0, 12.0, 5.0, 8.5, 5.5, 6.0, 9.0, 5.0}) {
      crossing += gap;
      traffic.move(tags(10 * static_cast<std::uint32_t>(windows.size()), 4),
                   through(crossing, kBeltSpeed), gatePosts());
      windows.push_back(crossing - offset - 0.8);
      traffic.block(windows.back(), windows.back() + 1.6);
    }
    traffic.play();

    const auto loads = rig.events("load");
    REQUIRE(loads.size() == windows.size());
    for (std::uint32_t at = 0; at < loads.size(); ++at) {
      CHECK(loads[at].epcs() == tags(10 * at, 4));
      CHECK(loads[at].start == doctest::Approx(windows[at]));
      CHECK(loads[at].end == doctest::Approx(windows[at] + 1.6));
    }
  }
}

TEST_CASE("a carton that was in the beam at the start does not shift the later ones") {
  CleaningRig rig(kBeltSite);
  Traffic traffic(rig);
  traffic.move(tags(0, 4), {{0, -0.4}, {15, 5.6}}, gatePosts());
  for (std::uint32_t at = 1; at < 5; ++at) {
    traffic.move(tags(10 * at, 4), {{0, -0.4 - 2 * at}, {40, 15.6 - 2 * at}}, gatePosts());
    traffic.block(5.0 * at - 1, 5.0 * at + 0.6);
  }
  traffic.playUntil(0.6);
  rig.input(0.6, "r:1", false);
  traffic.play();

  const auto loads = rig.events("load");
  REQUIRE(loads.size() == 5);
  for (std::uint32_t at = 1; at < 5; ++at) {
    CHECK(loads[at].epcs() == tags(10 * at, 4));
    CHECK(loads[at].start == doctest::Approx(5.0 * at - 1));
  }
}

TEST_CASE("a window with no tags, or tags with no window, make no load") {
  CleaningRig rig(kBeltSite);
  Traffic traffic(rig);
  traffic.block(0, 1);
  traffic.move(tags(0, 3), through(60), gatePosts());
  traffic.play();
  CHECK(rig.events("load").empty());
  CHECK(rig.counter("cleaning.verdict.no_trigger") == 3);
}

TEST_CASE("a window gives one load, though a tag that stood nearby is judged after it") {
  CleaningRig rig(kBeltSite);
  Traffic traffic(rig);
  traffic.block(19, 21);
  traffic.move(tags(0, 5), {{19, -2}, {21, 2}}, gatePosts());
  for (int step = 0; step <= 35; ++step) traffic.add(17 + step * 0.2, "r:1", tag(9), -57);
  traffic.play();
  REQUIRE(rig.events("load").size() == 1);
  CHECK(rig.events("load")[0].epcs() == tags(0, 5));
  CHECK(rig.counter("cleaning.verdict.no_trigger") == 1);
}

TEST_CASE("a carton whose nearest window has had its load is reported without it") {
  CleaningRig rig(kBeltSite);
  Traffic traffic(rig);
  traffic.block(19, 21);
  traffic.move(tags(0, 4), through(20, 3), gatePosts());
  traffic.move(tags(10, 4), through(23.2, kBeltSpeed * 2), gatePosts());
  traffic.play();
  const auto loads = rig.events("load");
  REQUIRE(loads.size() == 2);
  CHECK(loads[0].start == doctest::Approx(19));
  CHECK(loads[1].epcs() == tags(10, 4));
  CHECK(loads[1].start > 22);
}

TEST_CASE("only a load that was under way at the start needs no window") {
  CleaningRig rig(kBeltSite);
  Traffic traffic(rig);
  traffic.move(tags(0, 3), {{0, -1.5}, {5, 6}}, gatePosts());
  traffic.move(tags(10, 3), through(30), gatePosts());
  traffic.play();
  REQUIRE(rig.events("load").size() == 1);
  CHECK(rig.events("load")[0].epcs() == tags(0, 3));
}

TEST_CASE("a beam that flickers within a load makes one window") {
  CleaningRig rig(kBeltSite);
  Traffic traffic(rig);
  traffic.block(19, 19.9);
  traffic.block(20, 21);
  traffic.move(tags(0, 6), through(20, kBeltSpeed), gatePosts());
  traffic.play();
  REQUIRE(rig.events("load").size() == 1);
  CHECK(rig.events("load")[0].start == doctest::Approx(19));
  CHECK(rig.events("load")[0].end == doctest::Approx(21));
}

TEST_CASE("cartons are told apart with no trigger") {
  CleaningRig rig(kGateSite);
  Traffic traffic(rig);
  for (std::uint32_t at = 0; at < 5; ++at) {
    traffic.move(tags(100 * at, 3 + 9 * (at % 2)), through(20 + 5.0 * at, kBeltSpeed), gatePosts());
  }
  traffic.play();
  const auto loads = rig.events("load");
  REQUIRE(loads.size() == 5);
  for (std::uint32_t at = 0; at < 5; ++at)
    CHECK(loads[at].epcs() == tags(100 * at, 3 + 9 * (at % 2)));
}

}  // namespace edge::test
