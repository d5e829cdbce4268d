#include "tests/cleaning/zones/tracks.h"

namespace edge::test {
namespace {

using doctest::Approx;

TEST_CASE("a stay gives one arrival at its first read, and one departure that spans it") {
  CleaningRig rig(kOneShelf);
  play(rig, {{"a:1", 1, 2, 30}, {"a:2", 1, 10.1, 20}});
  rig.advanceTo(100);

  REQUIRE(storyOf(rig) == "+shelf -shelf");
  const Cleaned& arrival = rig.events()[0];
  CHECK(arrival.time == 2);
  CHECK(arrival.end == 2);
  CHECK(arrival["previous"].isNull());
  CHECK_FALSE(arrival["inferred"].boolean());
  const Cleaned& departure = rig.events()[1];
  CHECK(departure.start == 2);
  CHECK(departure.end == 30);
  CHECK(departure.time == 35);
  CHECK(departure["next"].isNull());
}

TEST_CASE("a fixed timeout fires at its exact time, before a read of that time") {
  CleaningRig rig(R"(zones.shelf = {antennas = ["a:1"], timeout = "2s"})");
  for (const double time : {0.0, 1.999, 3.999}) rig.read(time, "a:1", tag(1));
  CHECK(storyOf(rig) == "+shelf -shelf +shelf");
  CHECK(rig.events()[1].time == Approx(3.999));

  play(rig, {{"a:1", 1, 10, 100, 10}});
  rig.advanceTo(200);
  CHECK(rig.events("departure").size() == 12);
  CHECK(departureDelayOf(rig) == 2);
}

TEST_CASE("a fixed timeout may last for days") {
  CleaningRig rig(R"(zones.shelf = {antennas = ["a:1"], timeout = "48h"})");
  rig.read(0, "a:1", tag(1));
  rig.advanceTo(200'000);
  CHECK(departureDelayOf(rig) == 48 * 3600);
}

TEST_CASE("each tag's timeout follows its own reads") {
  CleaningRig rig(kOneShelf);
  play(rig, {{"a:1", 1, 0, 240, 0.25}, {"a:1", 2, 0, 240, 3}, {"a:1", 3, 0, 240, 12}});
  rig.advanceTo(400);

  for (const std::uint32_t number : {1, 2, 3}) CHECK(storyOf(rig, number) == "+shelf -shelf");
  CHECK(departureDelayOf(rig, 1) == 5);
  CHECK(departureDelayOf(rig, 2) == Approx(9).epsilon(0.01));
  CHECK(departureDelayOf(rig, 3) == Approx(36).epsilon(0.01));
}

TEST_CASE("a new tag is given time to show its rhythm") {
  CleaningRig rig(kOneShelf);
  rig.read(0, "a:1", tag(1));
  rig.advanceTo(100);
  CHECK(departureDelayOf(rig) == 15);
}

TEST_CASE("a tag that came back from an outage is waited for, until it has long been steady") {
  CleaningRig rig(kOneShelf);
  std::vector<Track> tracks{{"a:1", 1, 0, 20}, {"a:1", 1, 28, 40}, {"a:1", 1, 60, 70}};
  double expected = 28;
  SUBCASE("soon after") {}
  SUBCASE("minutes later") {
    tracks.push_back({"a:1", 1, 71, 500, 1});
    expected = 5;
  }
  play(rig, tracks);
  rig.advanceTo(1000);
  CHECK(storyOf(rig) == "+shelf -shelf +shelf -shelf");
  CHECK(departureDelayOf(rig) == Approx(expected).epsilon(0.05));
}

TEST_CASE("one long absence does not make a long timeout") {
  CleaningRig rig(kOneShelf);
  play(rig, {{"a:1", 1, 0, 20}, {"a:1", 1, 220, 222}});
  rig.advanceTo(1000);
  CHECK(departureDelayOf(rig) == 28);
}

TEST_CASE("where well-read tags get hidden, a tag survives its own first outage") {
  std::vector<Track> tracks{{"a:1", 1, 0, 70, 1}, {"a:1", 1, 90, 100, 1}};
  const char* expected = "+shelf";
  std::uint32_t hidden = 4;
  SUBCASE("several others were hidden") {}
  SUBCASE("one other is no pattern") {
    hidden = 1;
    expected = "+shelf -shelf +shelf";
  }
  for (std::uint32_t other = 2; other < 2 + hidden; ++other) {
    tracks.push_back({"a:1", other, 0, 20, 1});
    tracks.push_back({"a:1", other, 32, 100, 1});
  }
  CleaningRig rig(kOneShelf);
  play(rig, tracks);
  CHECK(storyOf(rig) == expected);
}

TEST_CASE("a tag that is only read once a minute settles down") {
  CleaningRig rig(kOneShelf);
  play(rig, {{"a:1", 1, 0, 300, 60}, {"a:1", 2, 0, 300, 1}});
  rig.clearEvents();
  play(rig, {{"a:1", 1, 360, 1200, 60}, {"a:1", 2, 301, 1200, 1}});
  CHECK(rig.events().empty());
}

TEST_CASE("a zone learns how long its reader takes to get round a large stock") {
  constexpr std::uint32_t kStock = 300;
  CleaningRig rig(kOneShelf);
  const auto read_round = [&](int round, std::uint32_t tags) {
    std::vector<Track> tracks;
    for (std::uint32_t number = 0; number < tags; ++number) {
      const double time = 40 * round + 0.1 * number;
      tracks.push_back({"a:1", number, time, time + 0.05, 0.05});
    }
    play(rig, tracks);
  };
  for (int round = 0; round < 3; ++round) read_round(round, kStock);
  rig.clearEvents();
  for (int round = 3; round < 6; ++round) read_round(round, kStock + 1);
  CHECK(rig.events().size() == 1);
  CHECK(storyOf(rig, kStock) == "+shelf");
}

TEST_CASE("a read delivered twice is dropped and counted, and repeats are folded") {
  CleaningRig rig(kOneShelf);
  rig.read(1, "a:1", tag(1));
  rig.read(1, "a:2", tag(1));
  rig.read(1, "a:1", tag(1));
  rig.read(1, "a:2", tag(1));
  rig.read(2, "a:1", tag(1));
  CHECK(storyOf(rig) == "+shelf");
  CHECK(rig.counter("cleaning.dropped.duplicate") == 2);
  CHECK(rig.counter("cleaning.repeats") == 2);
}

TEST_CASE("a report sent again neither lengthens a stay nor brings a tag back") {
  CleaningRig rig(kOneShelf);
  const std::vector<Track> report{{"a:1", 1, 0, 20}};
  play(rig, report);
  rig.advanceTo(23);
  play(rig, report);
  rig.advanceTo(60);
  play(rig, report);
  rig.advanceTo(120);
  CHECK(storyOf(rig) == "+shelf -shelf");
  CHECK(departureDelayOf(rig) == 5);
}

TEST_CASE("two spellings of one identity are one tag") {
  CleaningRig rig(kOneShelf);
  rig.read(0, "a:1", Epc::parse("3074257BF7194E4000001A85"));
  rig.read(1, "a:1", Epc::parse("urn:epc:id:sgtin:0614141.812345.6789"));
  CHECK(rig.events().size() == 1);
}

}  // namespace
}  // namespace edge::test
