#include "readers/simulator/world.h"

#include <algorithm>

namespace edge::readers::simulator {

void Carrier::note(Fact fact) {
  for (const Tag& tag : goods.tags) {
    if (tag.until > fact.start) fact.epcs.push_back(tag.epc);
  }
  fact.unread = fact.epcs;
  facts.push_back(std::move(fact));
}

Time Carrier::noteLoad(const Layout& layout, PlaceId portal, std::string situation) {
  const Area& area = layout[portal];
  const Time time = track.crossing(area.centre.y);
  const char* way = track.last().position.y > area.centre.y ? "in" : "out";
  note({Fact::Kind::kLoad, portal, std::move(situation), area.kind == Area::Kind::kDoor ? way : "",
        time, time});
  return time;
}

void Carrier::noteRest(Fact::Kind kind, PlaceId area, std::string situation) {
  note({.kind = kind, .area = area, .situation = std::move(situation), .start = track.end()});
}

Track& Carrier::moveOn(Time time) {
  track.waitUntil(time);
  for (Fact& fact : facts) {
    if (fact.end == kNever) fact.end = track.end();
  }
  return track;
}

Carrier& World::add(Goods goods, Time time, Pose pose, bool on_forklift) {
  return carriers.emplace_back(Carrier{std::move(goods), Track(time, pose), on_forklift});
}

bool World::isBlocked(const Photocell& photocell, Time time) const {
  return std::any_of(carriers.begin(), carriers.end(), [&](const Carrier& carrier) {
    if (!carrier.isThere(time)) return false;
    const Pose pose = carrier.track.at(time);
    const double front = carrier.goods.size.x / 2;
    const double back = carrier.hasForklift(time) ? kForkliftTail : front;
    return photocell.beam.crosses({pose.toWorld({front, 0, 0}), pose.toWorld({-back, 0, 0})});
  });
}

bool World::isBlind(PlaceId area, Time time) const {
  return std::any_of(blind_spells.begin(), blind_spells.end(), [&](const BlindSpell& spell) {
    return spell.area == area && time >= spell.start && time < spell.end;
  });
}

void World::retire(Time time, std::vector<Fact>& facts) {
  const auto is_over = [&](const Fact& fact) { return fact.end + kFactMargin < time; };
  for (Carrier& carrier : carriers) {
    std::copy_if(carrier.facts.begin(), carrier.facts.end(), std::back_inserter(facts), is_over);
    std::erase_if(carrier.facts, is_over);
  }
  carriers.remove_if([&](const Carrier& it) { return it.gone < time && it.facts.empty(); });
  std::erase_if(blind_spells, [&](const BlindSpell& spell) { return spell.end < time; });
}

}  // namespace edge::readers::simulator
