#include "cleaning/filters/filters.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace edge::cleaning {
namespace {

std::vector<epc::Pattern> patternsIn(const Setting& list) {
  const std::vector<Setting> items = list.items();
  if (items.size() > EpcFilter::kMostPatterns) {
    list.fail(fmt::format("has at most {} patterns; a field of one can be * or [low-high]",
                          EpcFilter::kMostPatterns));
  }
  std::vector<epc::Pattern> patterns;
  patterns.reserve(items.size());
  for (const Setting& item : items) patterns.push_back(item.parsedBy(epc::Pattern::parse));
  return patterns;
}

Setting withFilterKeys(Setting table) {
  table.allowOnly({"include", "exclude", "min_rssi", "ghosts"});
  return table;
}

int centiDbmIn(const Setting& given) {
  return static_cast<int>(std::lround(100 * given.number(-120, 0)));
}

}  // namespace

EpcFilter::EpcFilter(const Setting& table)
    : include_(patternsIn(table["include"])), exclude_(patternsIn(table["exclude"])) {
  if (table["include"] && include_.empty()) {
    table["include"].fail("needs at least one pattern; leave it out to take every tag");
  }
}

bool EpcFilter::allows(const Epc& epc) const {
  const auto matches = [&](const epc::Pattern& pattern) { return pattern.matches(epc); };
  return (include_.empty() || std::ranges::any_of(include_, matches)) &&
         std::ranges::none_of(exclude_, matches);
}

Filters::Filters(const Setting& site, const Layout& layout, Counters& counters)
    : site_epcs_(withFilterKeys(site["filters"])),
      empty_(site_epcs_.isEmpty()),
      by_epc_(counters, "cleaning.dropped.epc_filter"),
      by_strength_(counters, "cleaning.dropped.min_rssi") {
  const Setting site_floor = site["filters"]["min_rssi"];
  if (site_floor) centiDbmIn(site_floor);  // It is checked even if no place uses it.
  for (const Place& place : layout.places()) {
    const bool is_zone = layout.isZone(static_cast<PlaceId>(places_.size()));
    const Setting table = site[is_zone ? "zones" : "portals"][place.name];
    OfPlace& filter = places_.emplace_back(OfPlace{EpcFilter(table)});
    const Setting floor = table["min_rssi"] ? table["min_rssi"] : site_floor;
    if (floor) filter.least_centi_dbm = centiDbmIn(floor);
    empty_ = empty_ && !floor && filter.epcs.isEmpty();
  }
}

bool Filters::narrow(const Read& read, AntennaRole& role) {
  if (!site_epcs_.allows(read.epc)) {
    by_epc_.add();
    return false;
  }
  bool too_weak = false;
  for (PlaceId* place : {&role.zone, &role.portal}) {
    if (*place == PlaceId::kNowhere) continue;
    const OfPlace& filter = places_[indexOf(*place)];
    const bool weak = read.centi_dbm && *read.centi_dbm < filter.least_centi_dbm;
    if (weak || !filter.epcs.allows(read.epc)) *place = PlaceId::kNowhere;
    too_weak |= weak;
  }
  if (role.zone != PlaceId::kNowhere || role.portal != PlaceId::kNowhere) return true;
  (too_weak ? by_strength_ : by_epc_).add();
  return false;
}

bool Filters::allows(const Epc& epc, PlaceId place) const {
  return site_epcs_.allows(epc) && places_[indexOf(place)].epcs.allows(epc);
}

void Filters::publishCounts() {
  by_epc_.publish();
  by_strength_.publish();
}

}  // namespace edge::cleaning
