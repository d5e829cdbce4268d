#include "readers/simulator/activity.h"
#include "readers/simulator/scenario.h"
#include "tests/support/support.h"

namespace edge::readers::simulator {
namespace {

using test::at;

/// Plans `length` of a scenario without running its readers, so nothing is ever forgotten.
void planAhead(Stage& stage, const char* scenario, Duration length) {
  std::vector<Activity> activities = setUpScenario(scenario, stage);
  std::vector<Time> due(activities.size(), at(0));
  for (Time now = at(0); now < at(0) + length; now += 1s) {
    for (std::size_t index = 0; index < activities.size(); ++index) {
      if (due[index] <= now) due[index] = activities[index](now);
    }
  }
}

/// The loads that a carrier's track really makes, found by following it, as "door-1 out".
std::vector<std::string> crossingsOnTrack(const Layout& layout, const Track& track) {
  std::vector<std::string> crossings;
  Vec before = track.at(track.start()).position;
  for (Time time = track.start(); time <= track.end(); time += 247ms) {
    const Vec here = track.at(time).position;
    if (length(here - before) > 0.75) crossings.emplace_back("a jump");
    for (const Area& area : layout.areas) {
      const Vec half{1.5, 0, 0};
      if (area.isZone() ||
          !Segment{area.centre - half, area.centre + half}.crosses({before, here})) {
        continue;
      }
      const char* way = here.y > before.y ? "in" : "out";
      crossings.push_back(area.name + " " + (area.kind == Area::Kind::kDoor ? way : ""));
    }
    before = here;
  }
  return crossings;
}

}  // namespace

TEST_CASE("a track speeds up, cruises and stops where it was sent") {
  Track track(at(0), {{0, 10, 0}, {0, -1, 0}});
  track.wait(1).drive({{0, -10, 0}}, 2);
  CHECK(track.end() == at(13));
  CHECK(track.at(at(0.5)).position.y == doctest::Approx(10));
  CHECK(track.at(at(2)).position.y == doctest::Approx(9.5));
  CHECK(track.at(at(99)).position.y == doctest::Approx(-10));
  CHECK(std::chrono::abs(track.crossing(0) - at(7)) <= 10ms);
  CHECK(track.isMoving(at(5)));
  CHECK(!track.isMoving(at(14)));
}

TEST_CASE("a track reverses to a point behind it without turning round") {
  Track track(at(0), {{0, 0, 0}, {0, -1, 0}});
  track.drive({{0, 5, 0}}, 1);
  CHECK(track.last().position.y == doctest::Approx(5));
  CHECK(track.last().heading.y == doctest::Approx(-1));
}

TEST_CASE("a photocell is blocked by a pallet and then by its forklift") {
  World world;
  world.layout.addDock();
  const Photocell& photocell = world.layout.stations[0].photocells[0];
  world.add(GoodsFactory(1).pallet(), at(0), {{0, 10, 0}, {0, -1, 0}}, true)
      .track.drive({{0, -10, 0}}, 2);
  CHECK(!world.isBlocked(photocell, at(5.6)));
  CHECK(world.isBlocked(photocell, at(5.8)));
  CHECK(world.isBlocked(photocell, at(7.2)));
  CHECK(!world.isBlocked(photocell, at(7.4)));
}

TEST_CASE("the truth lists exactly the portals that goods go through") {
  for (const char* scenario : {"dock", "storage", "demo"}) {
    Stage stage(7);
    planAhead(stage, scenario, 10min);
    const Layout& layout = stage.world.layout;
    CHECK(stage.world.carriers.size() >= 4);
    for (const Carrier& carrier : stage.world.carriers) {
      if (carrier.goods.tags.empty()) continue;
      std::string claimed;
      for (const Fact& fact : carrier.facts) {
        if (fact.kind != Fact::Kind::kLoad) continue;
        claimed += layout[fact.area].name + " " + fact.direction + ";";
        CHECK(std::abs(carrier.track.at(fact.end).position.y - layout[fact.area].centre.y) < 0.05);
      }
      std::string made;
      for (const std::string& crossing : crossingsOnTrack(layout, carrier.track)) {
        made += crossing + ";";
      }
      CHECK(claimed == made);
    }
  }
}

}  // namespace edge::readers::simulator
