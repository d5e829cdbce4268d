#include <doctest/doctest.h>

#include <algorithm>

#include "tests/cleaning/portals/traffic.h"

namespace edge::test {

TEST_CASE("a pallet gives one load, and each of its tags one pass, at any speed and either way") {
  for (const double speed : {0.4, 1.5, 3.0, -0.4, -3.0}) {
    CAPTURE(speed);
    CleaningRig rig(kDoorSite);
    Traffic traffic(rig);
    traffic.move(tags(0, 8), through(20, speed), doorPosts());
    traffic.play();

    const auto loads = rig.events("load");
    REQUIRE(loads.size() == 1);
    CHECK(loads[0].epcs() == tags(0, 8));
    CHECK(loads[0].text("direction") == (speed > 0 ? "out" : "in"));
    CHECK(loads[0]["confidence"].real() > 0.99);
    CHECK_FALSE(loads[0]["partial"].boolean());
    CHECK(rig.events("pass").size() == 8);
    for (const Cleaned& pass : rig.events("pass")) {
      CHECK(pass.text("load_id") == loads[0].text("id"));
      CHECK(std::abs(pass.end - 20) < 0.5 / std::abs(speed));
    }
  }
}

TEST_CASE("a forklift that turns back gives no pass until it comes again") {
  for (const double nearest : {-2.0, -1.0, 0.0}) {
    CAPTURE(nearest);
    CleaningRig rig(kDoorSite);
    Traffic traffic(rig);
    traffic.move(tags(0, 6), {{0, -6}, {4, nearest}, {6, nearest}, {10, -6}, {15, -6}, {23, 6}},
                 doorPosts());
    traffic.playUntil(17);
    CHECK(rig.events("pass").empty());
    traffic.play();
    REQUIRE(rig.events("load").size() == 1);
    CHECK(rig.events("load")[0].epcs() == tags(0, 6));
    CHECK(rig.events("load")[0].end > 18);
  }
}

TEST_CASE("a load that stops in the portal passes once, when it goes on") {
  for (const double stop : {5.0, 25.0, 90.0}) {
    for (const bool sided : {true, false}) {
      CAPTURE(stop);
      CAPTURE(sided);
      CleaningRig rig(sided ? kDoorSite : kGateSite);
      Traffic traffic(rig);
      traffic.move(tags(0, 5), {{0, -6}, {4, -0.2}, {4 + stop, -0.2}, {8 + stop, 6}},
                   sided ? doorPosts() : gatePosts());
      traffic.play();
      const auto loads = rig.events("load");
      REQUIRE(loads.size() == 1);
      CHECK(loads[0].epcs() == tags(0, 5));
      CHECK(loads[0].text("direction") == (sided ? "out" : ""));
      CHECK(loads[0].time > 4 + stop);
    }
  }
}

TEST_CASE("a parked pallet is in no load and gives no sighting, until it goes through itself") {
  for (const bool sided : {true, false}) {
    CAPTURE(sided);
    CleaningRig rig(sided ? kDoorSite : kGateSite);
    const auto posts = sided ? doorPosts() : gatePosts();
    const double beside = sided ? -1.8 : -1.2;
    Traffic traffic(rig);
    traffic.move(tags(100, 6), {{0, beside}, {70, beside}, {75, 6}}, posts);
    traffic.move(tags(0, 4), through(15), posts);
    traffic.move(tags(10, 4), through(45), posts);
    traffic.playUntil(70);
    CHECK(rig.events("sighting").size() == 8);
    traffic.play();

    const auto loads = rig.events("load");
    REQUIRE(loads.size() == 3);
    CHECK(loads[0].epcs() == tags(0, 4));
    CHECK(loads[1].epcs() == tags(10, 4));
    CHECK(loads[2].epcs() == tags(100, 6));
  }
}

TEST_CASE("a pallet that goes along the dock is in no load") {
  CleaningRig rig(kDoorSite);
  Traffic traffic(rig);
  traffic.move(tags(0, 5), through(20), doorPosts());
  traffic.move(tags(100, 8), through(21, 0.5), {{"r:1", 0, -60}, {"r:2", 0, -76}});
  traffic.play();
  REQUIRE(rig.events("load").size() == 1);
  CHECK(rig.events("load")[0].epcs() == tags(0, 5));
}

TEST_CASE("a tag too weak to be believed alone passes with its pallet") {
  for (const bool with_pallet : {true, false}) {
    CleaningRig rig(kDoorSite);
    Traffic traffic(rig);
    traffic.move(tags(0, 6), through(with_pallet ? 40 : 10), doorPosts());
    traffic.add(40.4, "r:2", tag(99), -68);
    traffic.play();
    CHECK(rig.events("pass", tag(99)).size() == (with_pallet ? 1 : 0));
  }
}

TEST_CASE("a weak pallet passes after a strong tag, given a clear handover or a window") {
  for (const bool triggered : {true, false}) {
    CAPTURE(triggered);
    CleaningRig rig(std::string(kDoorSite) + (triggered ? "portals.door.trigger = 'r:1'" : ""));
    // Antennas this close together give no clear handover.
    const double apart = triggered ? 0.2 : 0.6;
    const auto posts = [&](double dbm) {
      return std::vector<Post>{{"r:1", -apart, dbm}, {"r:2", apart, dbm}};
    };
    Traffic traffic(rig);
    traffic.move({tag(99)}, through(10), posts(-32));
    traffic.move(tags(0, 10), through(60), posts(-59));
    if (triggered) {
      traffic.block(9, 11);
      traffic.block(59, 61);
    }
    traffic.play();
    REQUIRE(rig.events("load").size() == 2);
    CHECK(rig.events("load")[1].epcs() == tags(0, 10));
  }
}

TEST_CASE("forklifts in convoy, or meeting in the door, are separate loads") {
  for (const auto& [crossing, speed] : {std::pair{22.5, 2.0}, {20.2, -2.0}}) {
    CleaningRig rig(kDoorSite);
    Traffic traffic(rig);
    traffic.move(tags(0, 7), through(20, 2), doorPosts());
    traffic.move(tags(100, 4), through(crossing, speed), doorPosts());
    traffic.play();
    const auto loads = rig.events("load");
    REQUIRE(loads.size() == 2);
    CHECK(loads[0].epcs() == tags(0, 7));
    CHECK(loads[1].epcs() == tags(100, 4));
    CHECK(loads[1].text("direction") == (speed > 0 ? "out" : "in"));
  }
}

TEST_CASE("a tag that goes out and soon comes back has two passes") {
  CleaningRig rig(kDoorSite);
  Traffic traffic(rig);
  traffic.move({tag(1)}, {{0, -6}, {8, 6}, {16, -6}}, doorPosts());
  traffic.play();
  const auto passes = rig.events("pass");
  REQUIRE(passes.size() == 2);
  CHECK(passes[0].text("direction") == "out");
  CHECK(passes[1].text("direction") == "in");
}

TEST_CASE("the two sides' fields need not meet") {
  CleaningRig rig(kDoorSite);
  Traffic traffic(rig);
  traffic.move(tags(0, 3), {{0, -8}, {12, 8}}, {{"r:1", -4.5}, {"r:2", 4.5}});
  traffic.play();
  REQUIRE(rig.events("load").size() == 1);
  CHECK(rig.events("load")[0].epcs() == tags(0, 3));
  CHECK(rig.events("load")[0].text("direction") == "out");
}

TEST_CASE("adjacent doors each keep their own load") {
  const char* site = R"(
    portals.a = {inside = ["r:1"], outside = ["r:2"]}
    portals.b = {inside = ["r:3"], outside = ["r:4"]}
  )";
  for (const auto& [apart, leak] : {std::pair{20.0, 2.0}, {20.0, 8.0}, {0.0, 8.0}, {1.5, 12.0}}) {
    CAPTURE(apart);
    CAPTURE(leak);
    const auto posts = [](double a, double b) {
      return std::vector<Post>{
          {"r:1", -0.6, a}, {"r:2", 0.6, a}, {"r:3", -0.6, b}, {"r:4", 0.6, b}};
    };
    CleaningRig rig(site);
    Traffic traffic(rig);
    traffic.move(tags(0, 6), through(10), posts(-48, -48 - leak));
    traffic.move(tags(100, 5), through(10 + apart), posts(-48 - leak, -48));
    traffic.play();
    REQUIRE(rig.events("load").size() == 2);
    for (const Cleaned& load : rig.events("load")) {
      CHECK(load.epcs() == (load.text("portal") == "a" ? tags(0, 6) : tags(100, 5)));
    }
  }
}

TEST_CASE("a sighting comes once, before the tag has crossed") {
  for (const double speed : {0.4, 3.0}) {
    CleaningRig rig(kDoorSite);
    Traffic traffic(rig);
    traffic.move(tags(0, 6), through(20, speed), doorPosts());
    traffic.play();
    for (const Epc& epc : tags(0, 6)) {
      REQUIRE(rig.events("sighting", epc).size() == 1);
      CHECK(rig.events("sighting", epc)[0].time < 20.5);
    }
  }
}

TEST_CASE("a reader that gives no strength still has directions and parked tags") {
  CleaningRig rig(kDoorSite);
  Traffic traffic(rig);
  for (int step = 0; step < 300; ++step) traffic.add(step * 0.2, "r:1", tag(9), std::nullopt);
  for (int step = 0; step < 10; ++step) {
    traffic.add(30 + step * 0.2, step < 5 ? "r:2" : "r:1", tag(1), std::nullopt);
  }
  traffic.play();
  REQUIRE(rig.events("pass").size() == 1);
  CHECK(rig.events("pass")[0].epc() == tag(1));
  CHECK(rig.events("pass")[0].text("direction") == "in");
}

TEST_CASE("every verdict has a bounded trace as evidence") {
  CleaningRig rig(kDoorSite);
  rig.cleaner().wantEvidence(true);
  Traffic traffic(rig);
  traffic.move({tag(1)}, through(40, 0.2), doorPosts());
  traffic.move({tag(2)}, {{0, -2}, {100, -2}}, doorPosts());
  traffic.move({tag(3)}, {{70, -6}, {74, -0.3}, {78, -6}}, doorPosts());
  traffic.add(90, "r:1", tag(4), -75);
  traffic.play();

  const auto has = [&](std::uint32_t number, std::string_view verdict) {
    return std::ranges::any_of(rig.events("evidence", tag(number)),
                               [&](const Cleaned& it) { return it.text("verdict") == verdict; });
  };
  CHECK(has(1, "pass"));
  CHECK(has(2, "parked"));
  CHECK(has(3, "turned_back"));
  CHECK(has(4, "faint"));
  for (const Cleaned& evidence : rig.events("evidence")) {
    CHECK_FALSE(evidence["rssi"].list().empty());
    CHECK(evidence["rssi"].list().size() <= 32);
  }
  CHECK(rig.counter("cleaning.verdict.pass") == 1);
}

TEST_CASE("a room that is read only at its door keeps its tags until they leave by it") {
  CleaningRig rig(std::string(kDoorSite) + R"(
    portals.door.inside_zone = "room"
    portals.door.outside_zone = "hall"
    zones = {room = {}, hall = {}}
  )");
  Traffic traffic(rig);
  traffic.move({tag(1)}, through(10, -1.5), doorPosts());
  traffic.move({tag(1)}, through(86'400), doorPosts());
  traffic.playUntil(86'000);
  REQUIRE(rig.events("arrival").size() == 1);
  CHECK(rig.events("arrival")[0].text("zone") == "room");
  CHECK(rig.events("departure").empty());
  traffic.play();
  REQUIRE(rig.events("departure").size() == 1);
  CHECK(rig.events("departure")[0].text("zone") == "room");
  CHECK(rig.events("departure")[0].text("next") == "hall");
}

TEST_CASE("a load that is cut short by its reader going down is reported as partial") {
  CleaningRig rig(kDoorSite);
  Traffic traffic(rig);
  traffic.move(tags(0, 4), through(10), doorPosts());
  traffic.playUntil(11);
  rig.health(11, "r", "down");
  REQUIRE(rig.events("load").size() == 1);
  CHECK(rig.events("load")[0].epcs() == tags(0, 4));
  CHECK(rig.events("load")[0]["partial"].boolean());
}

}  // namespace edge::test
