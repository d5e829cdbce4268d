#include <map>
#include <set>

#include "tests/cleaning/repair/yard.h"
#include "tests/cleaning/zones/tracks.h"

namespace edge::test {
namespace {

std::string snapshotOf(cleaning::Cleaner& cleaner) {
  ArchiveWriter archive;
  cleaner.save(archive);
  return archive.take();
}

/// Starts `rig` at `time` from a snapshot and the events after it.
void restart(CleaningRig& rig, const std::string& snapshot, std::span<const Cleaned> journal,
             double time) {
  ArchiveReader archive(snapshot);
  rig.cleaner().restore(archive);
  for (const Cleaned& event : journal) rig.cleaner().recall(event.event.view());
  REQUIRE(rig.events().empty());
  rig.clock(time, ClockChange::What::kStart);
}

TEST_CASE("downtime is no silence, and a tag that left departs once its reader has listened") {
  CleaningRig before(kOneShelf);
  play(before, {{"a:1", 1, 0, 20}, {"a:1", 2, 0, 20}});
  const std::string snapshot = snapshotOf(before.cleaner());
  before.clearEvents();
  play(before, {{"a:2", 3, 20, 22}});

  CleaningRig after(kOneShelf, "next");
  restart(after, snapshot, before.events(), 1e6);
  after.progress(1e6, "a");
  after.health(1e6 + 100, "a", "up");
  play(after, {{"a:1", 1, 1e6 + 100, 1e6 + 103}, {"a:2", 3, 1e6 + 102, 1e6 + 103}});
  CHECK(after.events().empty());
  play(after, {{"a:1", 1, 1e6 + 104, 1e6 + 140}, {"a:2", 3, 1e6 + 104, 1e6 + 140}});
  CHECK(after.events().size() == 1);
  CHECK(storyOf(after, 2) == "-shelf?");
}

TEST_CASE("zones go by name, and the tags of one that is gone depart") {
  CleaningRig before(kTwoRacks);
  play(before, {{"a:1", 1, 0, 5}, {"b:1", 2, 0, 5}});
  const std::string snapshot = snapshotOf(before.cleaner());
  before.clearEvents();
  play(before, {{"a:1", 3, 5, 6}});

  CleaningRig after(R"(zones.right.antennas = "b:1")", "next");
  restart(after, snapshot, before.events(), 100);
  play(after, {{"b:1", 2, 100, 130}});
  CHECK(storyOf(after, 1) == "-left?");
  CHECK(storyOf(after, 2).empty());
  CHECK(storyOf(after, 3) == "-left?");
}

TEST_CASE("passes whose load was not reported give it, partial, and do not pass again") {
  Yard before;
  const std::string snapshot = snapshotOf(before->cleaner());
  before.cross("door", 10, {1, 2, 3});
  before.playTo(30);
  REQUIRE(before->events().back().stream() == "load");

  CleaningRig after(Yard::kPlaces, "next");
  restart(after, snapshot, std::span(before->events()).first(before->events().size() - 1), 500);
  play(after, {{"door:2", 1, 500, 560, 0.25, -50, 2}, {"door:1", 1, 500, 560, 0.25, -58, 2}});
  after.finish();
  REQUIRE(after.events().size() == 1);
  const Cleaned& load = after.events().front();
  CHECK(load.text("id") == before->events().back().text("id"));
  CHECK(load.epcs() == sortedTags({1, 2, 3}));
  CHECK(load["partial"].boolean());
}

TEST_CASE("a load under way at a reload is partial, and has an id of its own") {
  Yard before;
  before.cross("door", 10, {1});
  before.playTo(30);
  before->cleaner().flush();
  Yard after;
  restart(*after, snapshotOf(before->cleaner()), {}, 30);
  after.cross("door", 31, {2});
  after.playTo(60);
  CHECK(after->events("load").at(0)["partial"].boolean());
  CHECK(after->events("load").at(0).text("id") != before->events("load").at(0).text("id"));
}

TEST_CASE("a held jump of a sensor is given once, and downtime does not make it stale") {
  const char* site = R"(sensors.probe.stale_after = "1m")";
  CleaningRig before(site);
  for (int second = 0; second <= 10; ++second)
    before.reading(second, "probe", second < 10 ? 5 : 50);
  const std::string snapshot = snapshotOf(before.cleaner());
  before.clearEvents();
  before.cleaner().flush();
  for (const std::size_t reported : {0U, 1U}) {
    CleaningRig after(site, "next");
    restart(after, snapshot, std::span(before.events()).first(reported), 1e5);
    after.advanceTo(1e5 + 59);
    CHECK(after.events().size() == 1 - reported);
  }
}

TEST_CASE("any damage to a snapshot is refused") {
  CleaningRig rig(kOneShelf);
  play(rig, {{"a:1", 1, 0, 5}});
  const std::string whole = snapshotOf(rig.cleaner());
  CleaningRig fresh(kOneShelf);
  for (std::size_t index = 0; index < whole.size(); ++index) {
    std::string flipped = whole;
    flipped[index] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, index)}) {
      ArchiveReader archive(damaged);
      CHECK_THROWS_AS(fresh.cleaner().restore(archive), Error);
    }
  }
}

TEST_CASE("only the tables that cleaning reads count for sameSettings") {
  const auto same = [](const char* other) {
    return cleaning::Cleaner::sameSettings(Setting::parse("zones.a = {}"), Setting::parse(other));
  };
  CHECK(same("[agent]\nid = 'x'\n[zones.a]"));
  CHECK(same("zones.a = {}\nreaders.r.driver = 'llrp'"));
  CHECK_FALSE(same("zones.a = {}\nreaders.r.sensors.t.unit = 'CEL'"));
  CHECK_FALSE(same("zones.a = {}\nfilters.ghosts = false"));
}

constexpr const char* kRestartedYard = R"(
  zones.trailer = {}
  portals.door2 = {inside = "door2:1", outside = "door2:2", inside_zone = "dock", outside_zone = "trailer"}
  portals.bench = {antennas = "bench:1", close_after = "2s"}
  routes.out.checkpoints = ["rack", "wrap", "scale", "dock", "door:out"]
  links.between = ["bin", "scale", "dock", "door"]
  repair.max_trails = 50
  repair.max_contents = 50
)";

/// Scenes of 14 s among six tags, the first of which holds the next three.
void planScenes(Yard& yard, Random& random, double from, int scenes, std::uint32_t first = 0) {
  for (int scene = 0; scene < scenes; ++scene) {
    Tags read;
    for (std::uint32_t number = first; number < first + 6; ++number) {
      if (random.chance(0.75)) read.push_back(number);
    }
    const std::uint32_t place = random.below(8);
    const char* name =
        std::array{"wrap", "scale", "door", "door2", "dock", "rack", "bin", "bench"}.at(place);
    const double start = from + 14 * scene;
    const double end = start + random.between(2, 13);
    place < 4 ? yard.cross(name, end, read) : yard.stand(name, start, end, read);
  }
}

/// Checks that nothing is told twice, and gives each tag's zone.
std::map<Epc, std::string> judgeHistory(const std::vector<Cleaned>& history) {
  std::map<Epc, std::string> zones;
  std::set<std::pair<std::string, Epc>> passed;
  std::set<std::pair<std::string, Epc>> shipped;
  std::set<std::string> loads;
  for (const Cleaned& event : history) {
    INFO(event.line());
    if (event.stream() == "arrival") {
      CHECK(zones.emplace(event.epc(), event.text("zone")).second);
    } else if (event.stream() == "departure") {
      CHECK(zones[event.epc()] == event.text("zone"));
      zones.erase(event.epc());
    } else if (event.stream() == "pass" && !event.text("load_id").empty()) {
      CHECK(passed.emplace(event.text("load_id"), event.epc()).second);
    } else if (event.stream() == "load") {
      CHECK(loads.insert(event.text("id")).second);
      for (const char* list : {"epcs", "inferred_epcs"}) {
        for (const Epc& epc : event.epcs(list)) shipped.emplace(event.text("id"), epc);
      }
    }
  }
  CHECK(passed == shipped);
  return zones;
}

TEST_CASE("after a crash at any point, nothing is told twice and presence converges") {
  const std::string site = std::string(Yard::kPlaces) + kRestartedYard;
  for (std::uint64_t seed = 1; seed <= 150; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    Yard before(kRestartedYard);
    before.pack({1, 2, 3}, 0);
    planScenes(before, random, 0, 6);
    const double saved = random.between(1, 80);
    before.playTo(saved);
    const std::string snapshot = snapshotOf(before->cleaner());
    const std::size_t in_snapshot = before->events().size();
    const double crashed = saved + random.between(0, random.chance(0.5) ? 5 : 40);
    before.playTo(crashed);
    std::vector<Cleaned> history = before->events();
    history.resize(in_snapshot + random.below(history.size() - in_snapshot + 1));

    Yard after("", site, "next");
    const double started = crashed + (random.chance(0.5) ? 1 : 1e6);
    restart(*after, snapshot, std::span(history).subspan(in_snapshot), started);
    planScenes(after, random, started, 2);
    after.stand("rack", started + 40, started + 70, {0, 1, 2, 3, 4, 5});
    after.playTo(started + 70);
    history.insert(history.end(), after->events().begin(), after->events().end());
    auto zones = judgeHistory(history);
    for (std::uint32_t number = 0; number < 6; ++number) CHECK(zones[tag(number)] == "rack");
  }
}

TEST_CASE("a week of ever-changing tags leaves the snapshot flat") {
  Yard yard(std::string(kRestartedYard) + "cleaning.max_tags = 50");
  Random random(1);
  std::array<std::size_t, 7> largest{};
  for (std::uint32_t hour = 0; hour < 7 * 24; ++hour) {
    const std::uint32_t first = 6 * hour;
    yard.pack({first + 1, first + 2, first + 3}, first);
    yard.stand("rack", 3600.0 * hour, 3600.0 * hour + 4, {first, first + 1, first + 4, first + 5});
    planScenes(yard, random, 3600.0 * hour + 10, 2, first);
    yard.playTo(3600.0 * (hour + 1) - 1);
    yard->clearEvents();
    largest.at(hour / 24) = std::max(largest.at(hour / 24), snapshotOf(yard->cleaner()).size());
  }
  CHECK(largest[6] < largest[3] + largest[3] / 10);
}

}  // namespace
}  // namespace edge::test
