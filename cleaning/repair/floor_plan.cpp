#include "cleaning/repair/floor_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace edge::cleaning {

FloorPlan::FloorPlan(const Setting& links, const Layout& layout)
    : layout_(layout), numbers_(layout.places().size(), kAbsent) {
  for (const Setting& table : links.items()) {
    table.allowOnly({"between", "takes"});
    const Duration takes = table["takes"] ? table["takes"].duration(0s, 24h) : Duration{};
    has_travel_times_ |= takes > Duration{};
    const std::vector<Setting> chain = table["between"].items();
    if (chain.size() < 2) {
      table["between"].fail("must list two or more zones or portals, each leading to the next");
    }
    for (std::size_t at = 1; at < chain.size(); ++at) {
      const std::size_t one = numberOf(chain[at - 1]);
      const std::size_t other = numberOf(chain[at]);
      if (one == other) chain[at].fail("links a place to itself");
      if (std::ranges::count(links_[one], other, &Link::to) != 0) {
        chain[at].fail(fmt::format("{} and {} are already linked", quote(chain[at - 1].text()),
                                   quote(chain[at].text())));
      }
      links_[one].push_back({other, takes});
      links_[other].push_back({one, takes});
    }
  }
  ways_.assign(places_.size(), std::vector<Way>(places_.size()));
  for (std::size_t from = 0; from < places_.size(); ++from) {
    findFewestLinks(from);
    findQuickest(from);
  }
}

std::size_t FloorPlan::numberOf(const Setting& name) {
  const PlaceId place = layout_.placeNamed(name, name.text());
  if (has(place)) return numbers_[indexOf(place)];
  if (places_.size() == kMostLinkedPlaces) {
    name.fail(fmt::format("links can join at most {} places", kMostLinkedPlaces));
  }
  places_.push_back(place);
  links_.emplace_back();
  return numbers_[indexOf(place)] = places_.size() - 1;
}

void FloorPlan::findFewestLinks(std::size_t from) {
  std::vector<std::size_t> hops(places_.size(), kAbsent);
  std::vector<std::size_t> queue{from};
  hops[from] = 0;
  for (std::size_t at = 0; at < queue.size(); ++at) {
    const std::size_t here = queue[at];
    for (const Link& link : links_[here]) {
      if (hops[link.to] == kAbsent) {
        hops[link.to] = hops[here] + 1;
        ways_[from][link.to].last_but_one = here;
        queue.push_back(link.to);
      } else if (hops[link.to] == hops[here] + 1) {
        ways_[from][link.to].last_but_one = kAbsent;
      }
    }
  }
}

void FloorPlan::findQuickest(std::size_t from) {
  std::set<std::pair<Duration, std::size_t>> frontier{{Duration{}, from}};
  while (!frontier.empty()) {
    const auto [takes, here] = frontier.extract(frontier.begin()).value();
    if (ways_[from][here].takes) continue;
    ways_[from][here].takes = takes;
    for (const Link& link : links_[here]) {
      if (!ways_[from][link.to].takes) frontier.emplace(takes + link.takes, link.to);
    }
  }
}

Duration FloorPlan::travelTime(PlaceId from, PlaceId to) const {
  if (!has(from) || !has(to)) return {};
  return ways_[numbers_[indexOf(from)]][numbers_[indexOf(to)]].takes.value_or(Duration{});
}

std::optional<std::vector<Checkpoint>> FloorPlan::between(PlaceId from, PlaceId to) const {
  const std::size_t first = numbers_[indexOf(from)];
  std::vector<PlaceId> way{to};
  for (std::size_t here = numbers_[indexOf(to)]; here != first;) {
    here = ways_[first][here].last_but_one;
    if (here == kAbsent) return std::nullopt;
    way.push_back(places_[here]);
  }
  std::ranges::reverse(way);
  std::vector<Checkpoint> passed;
  for (std::size_t at = 1; at + 1 < way.size(); ++at) {
    passed.push_back({way[at], directionThrough(way[at], way[at - 1], way[at + 1])});
  }
  return passed;
}

Direction FloorPlan::directionThrough(PlaceId portal, PlaceId before, PlaceId after) const {
  if (layout_.isZone(portal)) return Direction::kNone;
  const PortalSpec& spec = layout_.portal(portal);
  if (spec.inside_zone == before || spec.outside_zone == after) return Direction::kOut;
  if (spec.outside_zone == before || spec.inside_zone == after) return Direction::kIn;
  return Direction::kNone;
}

}  // namespace edge::cleaning
