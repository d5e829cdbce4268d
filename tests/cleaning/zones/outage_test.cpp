#include "tests/cleaning/zones/tracks.h"

namespace edge::test {
namespace {

TEST_CASE("a reader or an antenna that is down is no departure") {
  std::string source;
  SUBCASE("reader") { source = "a"; }
  SUBCASE("antenna") { source = "a:1"; }
  CleaningRig rig(kOneShelf);
  play(rig, {{"a:1", 1, 0, 20}, {"a:1", 2, 0, 20}});
  rig.health(21, source, "down");
  CHECK(rig.cleaner().isImpaired(stream::kDeparture));
  rig.advanceTo(3600);
  CHECK(rig.events("departure").empty());

  rig.health(3600, source, "up");
  CHECK_FALSE(rig.cleaner().isImpaired(stream::kDeparture));
  play(rig, {{"a:1", 1, 3603, 3630}});
  rig.advanceTo(3700);
  // The outage taught nothing about the tag that stayed, and nobody saw when the other went.
  CHECK(storyOf(rig, 1) == "+shelf -shelf");
  CHECK(departureDelayOf(rig, 1) == 5);
  CHECK(storyOf(rig, 2) == "+shelf -shelf?");
  CHECK(rig.events("departure", tag(2)).at(0).time == 3605);
  CHECK(rig.events("departure", tag(2)).at(0).end == 20);
}

TEST_CASE("a dead antenna holds only the tags that depend on it") {
  CleaningRig rig(kOneShelf);
  play(rig, {{"a:1", 1, 0, 20}, {"a:1", 2, 0, 20}, {"a:1", 3, 0, 20}, {"a:2", 4, 0, 20}});
  rig.health(21, "a:1", "down");
  play(rig, {{"a:2", 2, 22, 30}, {"a:2", 3, 22, 120}});
  rig.finish();
  CHECK(storyOf(rig, 1) == "+shelf");
  CHECK(storyOf(rig, 2) == "+shelf");
  CHECK(storyOf(rig, 3) == "+shelf -shelf?");
  CHECK(storyOf(rig, 4) == "+shelf -shelf?");
}

TEST_CASE("another zone's reader makes no departure uncertain") {
  CleaningRig rig(kTwoRacks);
  rig.health(0, "b", "down");
  play(rig, {{"a:1", 1, 0, 20}});
  rig.advanceTo(100);
  CHECK(storyOf(rig) == "+left -left");
}

TEST_CASE("a stopped agent is no departure") {
  CleaningRig rig(kOneShelf);
  rig.clock(0, ClockChange::What::kStart);
  play(rig, {{"a:1", 1, 0, 20}, {"a:1", 2, 0, 20}});
  SUBCASE("after a stop") {
    rig.clock(21, ClockChange::What::kStop);
    rig.advanceTo(500);
  }
  SUBCASE("after a crash") {}
  rig.clock(600, ClockChange::What::kStart);
  play(rig, {{"a:1", 1, 602, 640}});
  rig.cleaner().flush();
  CHECK(storyOf(rig, 1) == "+shelf");
  CHECK(storyOf(rig, 2) == "+shelf -shelf?");
}

TEST_CASE("a step of the wall clock changes no timeout") {
  CleaningRig rig(kOneShelf);
  play(rig, {{"a:1", 1, 0, 20}});
  rig.cleaner().onClock({at(21), ClockChange::What::kStep, 1h});
  rig.advanceTo(100);
  CHECK(storyOf(rig) == "+shelf -shelf");
  CHECK(departureDelayOf(rig) == 5);
}

TEST_CASE("departures after the end of a recording are uncertain") {
  CleaningRig rig(kOneShelf);
  play(rig, {{"a:1", 1, 0, 20}, {"a:1", 2, 0, 40}});
  rig.finish();
  CHECK(storyOf(rig, 1) == "+shelf -shelf");
  CHECK(storyOf(rig, 2) == "+shelf -shelf?");
}

TEST_CASE("a stalled reader causes no departures, and its backlog keeps its spacing") {
  CleaningRig rig(R"(zones.left = {antennas = ["a:1"], timeout = "5s"})");
  rig.progress(0, "a");
  play(rig, {{"a:1", 1, 0, 20}, {"a:1", 2, 0, 20}});
  rig.advanceTo(100);
  CHECK(rig.events("departure").empty());

  play(rig, {{"a:1", 1, 20.25, 99}, {"a:1", 2, 20.25, 50}, {"a:1", 3, 30, 40}, {"a:1", 3, 60, 99}});
  rig.progress(100, "a");
  CHECK(storyOf(rig, 1) == "+left");
  CHECK(storyOf(rig, 2) == "+left -left");
  CHECK(storyOf(rig, 3) == "+left -left +left");
  const Cleaned departure = rig.events("departure", tag(2)).at(0);
  CHECK(departure.end == 50);
  CHECK(departure.time == 100);
}

TEST_CASE("silence counts as far as the reader's keepalives") {
  CleaningRig rig(kOneShelf);
  rig.progress(0, "a");
  play(rig, {{"a:1", 1, 0, 20}});
  rig.advanceTo(40);
  rig.progress(24.9, "a");
  CHECK(storyOf(rig) == "+shelf");
  rig.progress(25, "a");
  CHECK(storyOf(rig) == "+shelf -shelf");
}

TEST_CASE("a stall that ends in the reader going down is no departure") {
  CleaningRig rig(kOneShelf);
  rig.progress(0, "a");
  play(rig, {{"a:1", 1, 0, 20}});
  rig.health(60, "a", "down");
  rig.advanceTo(600);
  CHECK(storyOf(rig) == "+shelf");
}

TEST_CASE("a stalled reader does not hold a tag that has moved on to another") {
  CleaningRig rig(R"(
    zones.left = {antennas = ["a:1"], timeout = "10s"}
    zones.right = {antennas = ["b:1"], timeout = "10s"}
  )");
  rig.progress(0, "a");
  play(rig, {{"a:1", 1, 0, 2}, {"b:1", 1, 3, 8}});
  rig.advanceTo(100);
  CHECK(storyOf(rig) == "+left -left +right -right");
}

TEST_CASE("a neighbour's cross reads do not take the tags of a zone that cannot listen") {
  CleaningRig rig(kTwoRacks);
  rig.progress(0, "a");
  play(rig, {{"a:1", 1, 0, 20}, {"a:1", 2, 0, 20}, {"b:1", 1, 0.1, 20, 0.25, -65}});
  SUBCASE("down") { rig.health(20, "a", "down"); }
  SUBCASE("stalled") {}
  play(rig, {{"b:1", 1, 20.1, 200, 0.25, -65}, {"b:1", 2, 100, 200}});
  CHECK(storyOf(rig, 1) == "+left");
  // The neighbour had never heard this one, so it has been carried over.
  CHECK(storyOf(rig, 2) == "+left -left +right");
}

}  // namespace
}  // namespace edge::test
