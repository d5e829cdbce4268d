#include "readers/simulator/scenario.h"

#include <fmt/format.h>

#include <array>

#include "core/error.h"

namespace edge::readers::simulator {
namespace {

using Activities = std::vector<Activity>;

void addDockWork(Stage& stage, double longest_lull, Activities& activities) {
  for (const PlaceId door : stage.world.layout.all(Area::Kind::kDoor)) {
    activities.push_back(doorTraffic(stage, door, longest_lull));
  }
  activities.push_back(passersBy(stage));
}

void buildWarehouse(Layout& layout) {
  layout.addDock();
  layout.addStorage();
  layout.addBelt();
  layout.addBench();
}

PlaceId firstOf(const Stage& stage, Area::Kind kind) {
  return stage.world.layout.all(kind).front();
}

void addStorageWork(Stage& stage, Activities& activities) {
  stage.storage.open(stage.world, stage.random.next());
  activities.emplace_back([&stage](Time now) {
    for (int pallet = 0; pallet < 4; ++pallet) stage.storage.stock(stage.goods.pallet(), now);
    return kNever;
  });
  addDockWork(stage, 30, activities);
}

void setUpWarehouse(Stage& stage, Activities& activities) {
  buildWarehouse(stage.world.layout);
  addStorageWork(stage, activities);
  activities.push_back(beltTraffic(stage, firstOf(stage, Area::Kind::kBelt)));
  activities.push_back(benchWork(stage, firstOf(stage, Area::Kind::kBench)));
}

void setUpDock(Stage& stage, Activities& activities) {
  stage.world.layout.addDock();
  addDockWork(stage, 6, activities);
}

void setUpStorage(Stage& stage, Activities& activities) {
  stage.world.layout.addDock();
  stage.world.layout.addStorage();
  addStorageWork(stage, activities);
}

void setUpBelt(Stage& stage, Activities& activities) {
  stage.world.layout.addBelt();
  activities.push_back(beltTraffic(stage, firstOf(stage, Area::Kind::kBelt)));
}

void setUpBench(Stage& stage, Activities& activities) {
  stage.world.layout.addBench();
  activities.push_back(benchWork(stage, firstOf(stage, Area::Kind::kBench)));
}

/// Twenty seconds: a pallet is received and put away, one is picked and shipped, one stands beside
/// a door throughout, and someone walks out with a case.
void planDemo(Stage& stage, Time now) {
  World& world = stage.world;
  const Layout& layout = world.layout;
  const auto doors = layout.all(Area::Kind::kDoor);
  const auto racks = layout.all(Area::Kind::kRack);
  const PlaceId aisle = firstOf(stage, Area::Kind::kCheckpoint);
  const PlaceId staging = firstOf(stage, Area::Kind::kStaging);
  const auto near = [&](PlaceId area, double y) { return layout[area].centre + Vec{0, y, 0}; };
  constexpr Vec kToDock{0, -1, 0};
  constexpr double kSpeed = 2.5;

  Carrier& received = world.add(stage.goods.pallet(2), now, {near(doors[1], -4), kToDock}, true);
  received.track.drive({near(doors[1], 5), near(aisle, -4), near(racks[1], 0)}, kSpeed);
  received.noteLoad(layout, doors[1], "receive");
  received.noteLoad(layout, aisle, "put_away");
  received.noteRest(Fact::Kind::kStay, racks[1], "rack");

  Carrier& shipped = world.add(stage.goods.pallet(3), now, {near(staging, 0), kToDock}, true);
  shipped.noteRest(Fact::Kind::kStay, staging, "staging");
  shipped.moveOn(now + 9s).drive({near(doors[0], 5), near(doors[0], -7)}, kSpeed);
  shipped.noteLoad(layout, doors[0], "ship");
  shipped.vanish();

  const Vec beside = near(doors[0], 3) + Vec{kDoorPitch / 2, 0, 0};
  world.add(stage.goods.pallet(2), now, {beside, kToDock}, false)
      .noteRest(Fact::Kind::kStray, doors[0], "parked");

  Carrier& person = world.add(stage.goods.looseCase(), now, {near(doors[3], 7), kToDock}, false);
  person.track.wait(3).drive({near(doors[3], -6)}, 1.5);
  person.noteLoad(layout, doors[3], "by_hand");
  person.vanish();
}

void setUpDemo(Stage& stage, Activities& activities) {
  buildWarehouse(stage.world.layout);
  activities.emplace_back([&stage](Time now) {
    planDemo(stage, now);
    return kNever;
  });
}

struct Scenario {
  std::string_view name;
  void (*set_up)(Stage&, Activities&);
};

constexpr std::array<Scenario, 6> kScenarios{{{"warehouse", setUpWarehouse},
                                              {"dock", setUpDock},
                                              {"storage", setUpStorage},
                                              {"conveyor", setUpBelt},
                                              {"bench", setUpBench},
                                              {"demo", setUpDemo}}};

}  // namespace

std::vector<Activity> setUpScenario(std::string_view name, Stage& stage) {
  std::vector<std::string_view> names;
  for (const Scenario& scenario : kScenarios) {
    names.push_back(scenario.name);
    if (scenario.name != name) continue;
    Activities activities;
    scenario.set_up(stage, activities);
    return activities;
  }
  throw Error(fmt::format("unknown scenario {} (there are: {}){}", quote(name),
                          fmt::join(names, ", "), didYouMean(name, names)));
}

}  // namespace edge::readers::simulator
