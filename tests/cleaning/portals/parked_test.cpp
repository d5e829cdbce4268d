#include <doctest/doctest.h>

#include "tests/cleaning/portals/traffic.h"

namespace edge::test {
namespace {

/// Each antenna of the portal reads the tag at that time.
void glimpse(Traffic& traffic, bool sided, double time, const Epc& epc, double dbm) {
  traffic.add(time, "r:1", epc, dbm);
  if (sided) traffic.add(time + 0.1, "r:2", epc, dbm);
}

}  // namespace

TEST_CASE("a parked tag that is seldom read gives no pass, until it goes through") {
  for (const bool sided : {true, false}) {
    for (const double period : {3.0, 5.0, 6.0, 10.0, 20.0}) {
      CAPTURE(sided);
      CAPTURE(period);
      CleaningRig rig(sided ? kDoorSite : kGateSite);
      Traffic traffic(rig);
      for (int at = 0; at * period < 150; ++at) glimpse(traffic, sided, at * period, tag(1), -60);
      traffic.move({tag(1)}, through(155), sided ? doorPosts() : gatePosts());
      traffic.playUntil(150);
      CHECK(rig.events("pass").empty());
      CHECK(rig.events("sighting").empty());
      traffic.play();
      CHECK(rig.events("pass").size() == 1);
    }
  }
}

TEST_CASE("a tag that turns up and is then read at random times passes at most once") {
  for (const bool sided : {true, false}) {
    CAPTURE(sided);
    CleaningRig rig(sided ? kDoorSite : kGateSite);
    Traffic traffic(rig);
    Random random(7);
    traffic.add(0, "r:1", tag(2), -76);
    double time = 30;
    for (int at = 0; at < 30; ++at) {
      glimpse(traffic, sided, time, tag(1), random.between(-58, -52));
      time += random.between(3, 20);
    }
    traffic.play();
    CHECK(rig.events("pass").size() <= 1);
    CHECK(rig.events("sighting").size() <= 1);
  }
}

TEST_CASE("where loads show humps, a tag that turns up and is seldom read never passes") {
  for (const bool sided : {true, false}) {
    for (const double period : {3.0, 7.0, 20.0}) {
      CAPTURE(sided);
      CAPTURE(period);
      CleaningRig rig(sided ? kDoorSite : kGateSite);
      Traffic traffic(rig);
      traffic.move(tags(10, 3), through(10), sided ? doorPosts() : gatePosts());
      for (int at = 0; at < 8; ++at) glimpse(traffic, sided, 30 + at * period, tag(1), -55);
      traffic.play();
      CHECK(rig.events("pass").size() == 3);
      CHECK(rig.events("pass", tag(1)).empty());
    }
  }
}

TEST_CASE("fading gives a strong parked tag no pass or sighting, even when its reads end") {
  for (const bool sided : {true, false}) {
    for (const double period : {0.25, 0.5, 2.0}) {
      CAPTURE(sided);
      CAPTURE(period);
      CleaningRig rig(sided ? kDoorSite : kGateSite);
      Traffic traffic(rig);
      Random random(3);
      for (const Epc& epc : tags(0, 4)) {
        for (int at = 0; at * period < 150; ++at) {
          // Bell-shaped, with a deviation of 3 dB.
          double dbm = -52;
          for (int part = 0; part < 3; ++part) dbm += random.between(-3, 3);
          glimpse(traffic, sided, at * period, epc, dbm);
        }
      }
      traffic.play();
      CHECK(rig.events("pass").empty());
      CHECK(rig.events("sighting").empty());
    }
  }
}

TEST_CASE("a reader that reports each tag once gives a pass each time that it comes by") {
  for (const bool sided : {true, false}) {
    CAPTURE(sided);
    CleaningRig rig(sided ? kDoorSite : kGateSite);
    Traffic traffic(rig);
    for (const double time : {0.0, 70.0, 120.0}) glimpse(traffic, sided, time, tag(1), -55);
    if (sided) {
      traffic.add(135, "r:2", tag(1), -55);
      traffic.add(135.5, "r:1", tag(1), -55);
    }
    traffic.play();
    CHECK(rig.events("pass").size() == (sided ? 4 : 3));
  }
}

}  // namespace edge::test
