#include "tests/cleaning/zones/tracks.h"

namespace edge::test {
namespace {

TEST_CASE("a still tag between two readers stays in one zone, and leaves from it") {
  CleaningRig rig(kTwoRacks);
  double every = 0.25;
  SUBCASE("read often") {}
  SUBCASE("read seldom") { every = 4; }
  play(rig, {{"a:1", 1, 0, 400, every, -60, 4}, {"b:1", 1, 0.1, 400.1, every, -61, 4}});
  rig.advanceTo(500);
  CHECK(storyOf(rig) == "+left -left");
}

TEST_CASE("a carried tag moves quickly, with a departure and an arrival that name each other") {
  CleaningRig rig(kTwoRacks);
  play(rig, {{"a:1", 1, 0, 30, 0.25, -50},
             {"b:1", 1, 0.1, 30, 0.25, -65},
             {"a:1", 1, 30.25, 60, 0.25, -65},
             {"b:1", 1, 30.1, 60, 0.25, -45}});
  REQUIRE(storyOf(rig) == "+left -left +right");
  const Cleaned& departure = rig.events()[1];
  const Cleaned& arrival = rig.events()[2];
  CHECK(departure.text("next") == "right");
  CHECK(arrival.text("previous") == "left");
  CHECK(departure.time == arrival.time);
  CHECK(departure.end <= arrival.end);
  CHECK(arrival.time < 34);
}

TEST_CASE("a clear reversal moves a tag within seconds, and is dated to the crossover") {
  for (const double every : {0.1, 0.5, 1.0}) {
    for (const double spread : {0.0, 3.0}) {
      CAPTURE(every);
      CAPTURE(spread);
      CleaningRig rig(kTwoRacks);
      play(rig, {{"a:1", 1, 0, 30, every, -50, spread},
                 {"b:1", 1, 0.05, 30, every, -70, spread},
                 {"a:1", 1, 30 + every, 90, every, -70, spread},
                 {"b:1", 1, 30.05, 90, every, -50, spread}});
      REQUIRE(storyOf(rig) == "+left -left +right");
      CHECK(rig.events()[2].time < 35.1);
      CHECK(rig.events()[1].end == doctest::Approx(30.05));
      CHECK(rig.events()[2].end == doctest::Approx(30.05));
    }
  }
}

TEST_CASE("a reversal that is brief, or leaves the rival weak, moves nothing") {
  double until = 32;
  double rival = -50;
  SUBCASE("brief") {}
  SUBCASE("weak") {
    until = 35;
    rival = -62;
  }
  CleaningRig rig(kTwoRacks);
  play(rig, {{"a:1", 1, 0, 30, 0.25, -50},
             {"b:1", 1, 0.1, 60, 0.25, -70},
             {"a:1", 1, 30.25, until, 0.25, -75},
             {"b:1", 1, 30.2, until, 0.25, rival},
             {"a:1", 1, until + 0.25, 60, 0.25, -50}});
  CHECK(storyOf(rig) == "+left");
}

TEST_CASE("a weaker zone takes a tag once its own has lost it") {
  CleaningRig rig(kTwoRacks);
  std::optional<double> strong = -45;
  std::optional<double> weak = -70;
  SUBCASE("with RSSI") {}
  SUBCASE("without") { strong = weak = std::nullopt; }
  play(rig, {{"a:1", 1, 0, 20, 0.25, strong}, {"b:1", 1, 21, 40, 0.25, weak}});
  REQUIRE(storyOf(rig) == "+left -left +right");
  CHECK(rig.events()[1].end == 20);
  CHECK(rig.events()[2].end == 21);
  CHECK(rig.events()[2].time == 22.25);
}

TEST_CASE("one stray read moves nothing, however strong") {
  CleaningRig rig(kTwoRacks);
  play(rig, {{"a:1", 1, 0, 60, 0.25, -65}, {"b:1", 1, 30.1, 30.1, 1, -35}});
  CHECK(storyOf(rig) == "+left");
}

TEST_CASE("a tag's only read in the next zone still tells where it went") {
  CleaningRig rig(kTwoRacks);
  play(rig, {{"a:1", 1, 0, 20}, {"b:1", 1, 21, 21}});
  rig.advanceTo(100);
  CHECK(storyOf(rig) == "+left -left +right -right");
}

TEST_CASE("an overlapping neighbour's glimpse of a tag that is carried off is no stay") {
  CleaningRig rig(kTwoRacks);
  play(rig,
       {{"a:1", 2, 0, 20}, {"b:1", 2, 0.1, 20, 0.25, -70}, {"a:1", 1, 0, 20}, {"b:1", 1, 21, 21}});
  rig.advanceTo(100);
  CHECK(storyOf(rig) == "+left -left");
}

TEST_CASE("a small lead moves a tag only when it lasts") {
  double until = 38;
  const char* expected = "+left";
  SUBCASE("for seconds") {}
  SUBCASE("for good") {
    until = 90;
    expected = "+left -left +right";
  }
  CleaningRig rig(kTwoRacks);
  play(rig, {{"a:1", 1, 0, 90, 0.25, -60},
             {"b:1", 1, 0.1, 30, 0.25, -64},
             {"b:1", 1, 30.1, until, 0.25, -55.5}});
  CHECK(storyOf(rig) == expected);
}

TEST_CASE("once zones are known to overlap, a new tag arrives only in the stronger") {
  CleaningRig rig(kTwoRacks);
  play(rig, {{"a:1", 1, 0, 30, 0.25, -60},
             {"b:1", 1, 0.1, 30, 0.25, -56},
             {"a:1", 2, 10, 30, 0.25, -60},
             {"b:1", 2, 10.1, 30, 0.25, -56}});
  CHECK(storyOf(rig, 1) == "+left -left +right");
  CHECK(rig.events("arrival", tag(1)).back().time < 1.5);
  CHECK(storyOf(rig, 2) == "+right");
  CHECK(rig.events("arrival", tag(2)).at(0).time == doctest::Approx(10.8));
}

TEST_CASE("readers that take long turns do not pass a tag back and forth") {
  for (const double turn : {1.0, 3.0, 8.0}) {
    CAPTURE(turn);
    CleaningRig rig(kTwoRacks);
    const auto take_turns = [&](double from) {
      for (int round = 0; round < 5; ++round) {
        const double time = from + 2 * turn * round;
        play(rig, {{"a:1", 1, time, time + turn - 0.25, 0.25, -55},
                   {"b:1", 1, time + turn, time + 2 * turn - 0.25, 0.25, -58}});
      }
    };
    take_turns(0);
    rig.clearEvents();
    take_turns(10 * turn);
    CHECK(storyOf(rig).empty());
  }
}

TEST_CASE("a tag heard by many zones goes to the strongest") {
  std::string site;
  std::vector<Track> tracks;
  for (int number = 1; number <= 8; ++number) {
    const std::string name = std::to_string(number);
    site += "[zones.z" + name + "]\n";
    site += "antennas = ['a:" + name + "']\n";
    tracks.push_back({"a:" + name, 1, 0.02 * number, 30, 0.25, number == 6 ? -50 : -62});
  }
  CleaningRig rig(site);
  play(rig, tracks);
  CHECK(storyOf(rig) == "+z1 -z1 +z6");
}

constexpr const char* kRoomsWithDoor = R"(
  zones.store = {}
  zones.hall = {}
  zones.bench.antennas = ["a:1"]
  portals.door = {inside = ["d:1"], outside = ["d:2"], inside_zone = "store", outside_zone = "hall"}
)";

/// The tag crosses at `time`, from the side of antenna `from` to that of `to`.
void walkThroughDoor(CleaningRig& rig, double time, const char* from, const char* to) {
  std::vector<Read> reads;
  for (int step = -20; step <= 20; ++step) {
    const double offset = step * 0.05;
    reads.push_back(rig.makeRead(time + offset - 0.5, from, tag(1), -45 - 22 * offset * offset));
    reads.push_back(rig.makeRead(time + offset + 0.52, to, tag(1), -45 - 22 * offset * offset));
  }
  rig.feed(reads);
  rig.advanceTo(time + 60);
}

TEST_CASE("presence from a portal never times out, and ends at the next pass") {
  CleaningRig rig(kRoomsWithDoor);
  rig.advanceTo(0);
  walkThroughDoor(rig, 30, "d:2", "d:1");
  rig.advanceTo(1e6);
  CHECK(storyOf(rig) == "+store");

  walkThroughDoor(rig, 1e6 + 30, "d:1", "d:2");
  rig.finish();
  REQUIRE(storyOf(rig) == "+store -store +hall");
  const Cleaned departure = rig.events("departure").at(0);
  CHECK(departure.text("next") == "hall");
  CHECK(departure.start == rig.events("pass").at(0).end);
  CHECK(departure.end == rig.events("pass").at(1).end);
}

TEST_CASE("a zone's antennas take over a tag that a portal placed") {
  CleaningRig rig(kRoomsWithDoor);
  rig.advanceTo(0);
  walkThroughDoor(rig, 30, "d:2", "d:1");
  play(rig, {{"a:1", 1, 100, 130}});
  rig.advanceTo(300);
  CHECK(storyOf(rig) == "+store -store +bench -bench");
}

TEST_CASE("stray reads do not take a tag from the room that a portal put it in") {
  CleaningRig rig(kRoomsWithDoor);
  rig.advanceTo(0);
  walkThroughDoor(rig, 30, "d:2", "d:1");
  SUBCASE("one") { play(rig, {{"a:1", 1, 100, 100, 1, -82}}); }
  SUBCASE("a burst") { play(rig, {{"a:1", 1, 100, 101, 0.25, -82}}); }
  SUBCASE("one every minute") { play(rig, {{"a:1", 1, 100, 700, 60, -82}}); }
  rig.advanceTo(900);
  CHECK(storyOf(rig) == "+store");

  play(rig, {{"a:1", 1, 1000, 1020, 10, -82}});
  REQUIRE(storyOf(rig) == "+store -store +bench");
  CHECK(rig.events("arrival").back().end == 1000);
}

TEST_CASE("a pass whose tag finds no room in the next zone is counted") {
  CleaningRig rig(std::string("cleaning.max_tags = 1\n") + kRoomsWithDoor);
  play(rig, {{"a:1", 2, 0, 25, 12}});
  walkThroughDoor(rig, 30, "d:2", "d:1");
  CHECK(rig.events("pass").size() == 1);
  CHECK(storyOf(rig).empty());
  CHECK(rig.counter("cleaning.dropped.too_many_tags") == 1);
}

TEST_CASE("a departure comes before the pass that followed it, however long the timeout") {
  CleaningRig rig(R"(
    zones.shelf = {antennas = ["a:1"], timeout = "1h"}
    portals.door = {inside = ["d:1"], outside = ["d:2"]}
  )");
  play(rig, {{"a:1", 1, 0, 20}});
  walkThroughDoor(rig, 30, "d:1", "d:2");
  std::vector<std::string> streams;
  for (const Cleaned& event : rig.events()) {
    if (event.stream() != "sighting" && event.stream() != "load") streams.push_back(event.stream());
  }
  CHECK(streams == std::vector<std::string>{"arrival", "departure", "pass"});
}

}  // namespace
}  // namespace edge::test
