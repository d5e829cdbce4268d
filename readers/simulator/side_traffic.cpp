#include "readers/simulator/activity.h"

namespace edge::readers::simulator {
namespace {

/// In m/s. A carton then blocks the photocell for 1.9 s, as on a real line.
constexpr double kBeltSpeed = 0.32;
constexpr double kBeltHalfLength = 7;

}  // namespace

Activity passersBy(Stage& stage) {
  return [&stage](Time now) {
    const bool on_foot = stage.random.chance(0.3);
    const double y = stage.random.between(on_foot ? 1.5 : 3, 6);
    Vec from{-12, y, 0};
    Vec to{kOffStageX, y, 0};
    if (stage.random.chance(0.5)) std::swap(from, to);
    Carrier& passer = stage.world.add(on_foot ? stage.goods.looseCase() : stage.goods.pallet(), now,
                                      {from, unit(to - from)}, !on_foot);
    passer.track.drive({to}, on_foot ? 1.3 : stage.forkliftSpeed());
    passer.vanish();
    for (const PlaceId door : stage.world.layout.all(Area::Kind::kDoor)) {
      passer.note({Fact::Kind::kStray, door, "passer_by", "", now, passer.gone});
    }
    return now + stage.seconds(15, 75);
  };
}

Activity beltTraffic(Stage& stage, PlaceId belt) {
  return [&stage, belt](Time now) {
    const Vec centre = stage.world.layout[belt].centre;
    const Vec half{0, kBeltHalfLength, 0};
    Carrier& carton = stage.world.add(stage.goods.carton(8 + stage.random.below(33)), now,
                                      {centre - half, unit(half)}, false);
    carton.track.drive({centre + half}, kBeltSpeed);
    carton.noteLoad(stage.world.layout, belt, "carton");
    carton.vanish();
    const bool lull = stage.random.chance(0.1);
    return now + (lull ? stage.seconds(8, 25) : stage.seconds(5.4, 6.8));
  };
}

Activity benchWork(Stage& stage, PlaceId bench) {
  return [&stage, bench](Time now) {
    // Items come out of a shielded bin, so each appears as it is packed.
    Goods order = stage.goods.carton(2 + stage.random.below(10));
    Time packed = now;
    for (Tag& item : order.tags) item.from = packed += stage.seconds(0.8, 2.5);
    const Time first = order.tags.front().from;
    const Vec centre = stage.world.layout[bench].centre;
    Carrier& box = stage.world.add(std::move(order), now, {centre}, false);
    box.note({Fact::Kind::kLoad, bench, "order", "", first, packed});
    box.track.waitUntil(packed + stage.seconds(5, 10)).drive({centre + Vec{5, 0, 0}}, 1);
    box.vanish();
    return box.gone + stage.seconds(0, 10);
  };
}

}  // namespace edge::readers::simulator
