#include "cleaning/layout/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

namespace edge::cleaning {
namespace {

constexpr std::size_t kMostPlaces = 10'000;
constexpr std::uint16_t kHighestAntenna = 4096;

bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool isMadeOf(std::string_view text, std::string_view punctuation) {
  return std::ranges::all_of(text, [&](char c) {
    return isLetter(c) || (c >= '0' && c <= '9') || punctuation.find(c) != std::string_view::npos;
  });
}

/// A scheme, a colon and then only characters that RFC 3986 allows.
bool isUri(std::string_view text) {
  const auto colon = text.find(':');
  return colon != std::string_view::npos && colon + 1 < text.size() && isLetter(text.front()) &&
         isMadeOf(text.substr(0, colon), "+-.") &&
         isMadeOf(text.substr(colon), "-._~:/?#[]@!$&'()*+,;=%");
}

Port portIn(const Setting& setting, ReaderNames& readers) {
  return setting.parsedBy([&](const std::string& text) { return readers.port(text); });
}

Limits readLimits(const Setting& table) {
  table.allowOnly({"max_tags", "max_portal_tags"});
  Limits limits;
  if (const auto given = table["max_tags"]) {
    limits.zone_tags = static_cast<std::uint32_t>(given.integer(1, 100'000'000));
  }
  if (const auto given = table["max_portal_tags"]) {
    limits.portal_tags = static_cast<std::uint32_t>(given.integer(1, 10'000'000));
  }
  return limits;
}

void checkPortalKeys(const Setting& table) {
  table.allowOnly({"antennas", "inside", "outside", "trigger", "trigger_state", "close_after",
                   "inside_zone", "outside_zone", "location", "include", "exclude", "min_rssi"});
  const bool sided = table["inside"] || table["outside"];
  if (sided && table["antennas"]) table.fail("give antennas, or inside and outside, but not both");
  if (!sided && !table["antennas"]) table.fail("needs antennas, or inside and outside");
  if (sided && !(table["inside"] && table["outside"])) {
    table.fail("needs both inside and outside; with no direction, use antennas");
  }
  for (const char* key : {"inside_zone", "outside_zone"}) {
    if (table[key] && !sided) table[key].fail("needs a portal with inside and outside antennas");
  }
  if (table["trigger_state"] && !table["trigger"]) table["trigger_state"].fail("needs a trigger");
  if (table["close_after"] && (sided || table["trigger"])) {
    table["close_after"].fail("is for a bench, which has neither sides nor a trigger");
  }
}

}  // namespace

std::string uriIn(const Setting& setting, std::string_view example) {
  std::string uri = setting.text();
  if (!isUri(uri)) setting.fail(fmt::format("{} is not a URI, such as '{}'", quote(uri), example));
  return uri;
}

Layout::Layout(const Setting& site, ReaderNames& readers) : limits_(readLimits(site["cleaning"])) {
  for (const Setting& table : site["zones"].namedEntries()) addZone(table, readers);
  for (const Setting& table : site["portals"].namedEntries()) addPortal(table, readers);
}

PlaceId Layout::zoneNamed(const Setting& setting) const {
  const std::string name = setting.text();
  std::vector<std::string_view> names;
  for (const ZoneSpec& zone : zones_) {
    names.emplace_back(places_[indexOf(zone.place)].name);
    if (names.back() == name) return zone.place;
  }
  setting.fail(fmt::format("there is no zone {}{}", quote(name), didYouMean(name, names)));
}

PlaceId Layout::placeNamed(const Setting& setting, const std::string& name) const {
  const auto found = std::ranges::find(places_, name, &Place::name);
  if (found == places_.end()) {
    std::vector<std::string_view> names;
    names.reserve(places_.size());
    for (const Place& place : places_) names.emplace_back(place.name);
    setting.fail(
        fmt::format("there is no zone or portal {}{}", quote(name), didYouMean(name, names)));
  }
  if (std::ranges::count(places_, name, &Place::name) > 1) {
    setting.fail(fmt::format("{} is both a zone and a portal; rename one of them", quote(name)));
  }
  return static_cast<PlaceId>(found - places_.begin());
}

PlaceId Layout::addPlace(const Setting& table) {
  if (places_.size() == kMostPlaces) {
    table.fail(fmt::format("a site has at most {} zones and portals", kMostPlaces));
  }
  Place place{table.name(), ""};
  if (const auto location = table["location"]) {
    place.location = uriIn(location, "urn:epc:id:sgln:0614141.00777.1");
    place.location_where = location.where();
  }
  places_.push_back(std::move(place));
  antennas_.emplace_back();
  return static_cast<PlaceId>(places_.size() - 1);
}

void Layout::addZone(const Setting& table, ReaderNames& readers) {
  table.allowOnly({"antennas", "timeout", "location", "include", "exclude", "min_rssi"});
  ZoneSpec& zone = zones_.emplace_back(ZoneSpec{addPlace(table), std::nullopt});
  if (const auto list = table["antennas"]) addAntennas(list, zone.place, Side::kInside, readers);
  if (const auto timeout = table["timeout"]) zone.timeout = timeout.duration(10ms, 7 * 24h);
}

void Layout::addPortal(const Setting& table, ReaderNames& readers) {
  checkPortalKeys(table);
  PortalSpec portal;
  portal.place = addPlace(table);
  if (const auto list = table["antennas"]) {
    addAntennas(list, portal.place, Side::kInside, readers);
  } else {
    portal.inside = addAntennas(table["inside"], portal.place, Side::kInside, readers);
    portal.outside = addAntennas(table["outside"], portal.place, Side::kOutside, readers);
  }
  if (const auto given = table["trigger"]) portal.trigger = portIn(given, readers);
  if (const auto given = table["trigger_state"]) portal.trigger_state = given.boolean();
  if (const auto given = table["close_after"]) portal.close_after = given.duration(100ms, 10min);
  if (const auto given = table["inside_zone"]) portal.inside_zone = zoneNamed(given);
  if (const auto given = table["outside_zone"]) {
    portal.outside_zone = zoneNamed(given);
    if (portal.outside_zone == portal.inside_zone) given.fail("must differ from inside_zone");
  }
  portals_.push_back(portal);
}

AntennaSet Layout::addAntennas(const Setting& list, PlaceId place, Side side,
                               ReaderNames& readers) {
  AntennaSet added = 0;
  for (const Setting& item : list.items()) {
    const Port port = portIn(item, readers);
    if (port.number > kHighestAntenna) {
      item.fail(fmt::format("antennas are numbered up to {}", kHighestAntenna));
    }
    roles_.resize(std::max(roles_.size(), indexOf(port.reader) + 1));
    std::vector<AntennaRole>& roles = roles_[indexOf(port.reader)];
    roles.resize(std::max<std::size_t>(roles.size(), port.number + 1U));

    AntennaRole& role = roles[port.number];
    PlaceId& served = isZone(place) ? role.zone : role.portal;
    if (served != PlaceId::kNowhere) {
      item.fail(fmt::format("{} is already an antenna of {} {}", quote(item.text()),
                            isZone(place) ? "zone" : "portal",
                            quote(places_[indexOf(served)].name)));
    }
    served = place;
    const AntennaSet bit = bitOf(antennasOf(place).size());
    (isZone(place) ? role.bit_in_zone : role.bit_in_portal) = bit;
    if (!isZone(place)) role.side = side;
    antennas_[indexOf(place)].push_back(port);
    added |= bit;
  }
  if (added == 0) list.fail("needs at least one antenna, such as 'dock:1'");
  return added;
}

}  // namespace edge::cleaning
