#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cleaning/output/findings.h"
#include "core/place.h"
#include "core/reader_names.h"
#include "core/settings.h"

namespace edge::cleaning {

/// The side of a portal that an antenna faces. A portal with no direction has only kInside.
enum class Side : std::uint8_t { kInside, kOutside };

/// Some of one place's antennas, a bit each. Past 32, antennas share bits.
using AntennaSet = std::uint32_t;

struct ZoneSpec {
  PlaceId place{};
  /// None when it adapts to each tag.
  std::optional<Duration> timeout;
};

struct PortalSpec {
  PlaceId place{};
  /// Both are empty when the portal has no direction.
  AntennaSet inside = 0;
  AntennaSet outside = 0;
  std::optional<Port> trigger;
  /// The state of the trigger's input while something is in the portal.
  bool trigger_state = true;
  /// Set for a packing bench.
  std::optional<Duration> close_after;
  PlaceId inside_zone = PlaceId::kNowhere;
  PlaceId outside_zone = PlaceId::kNowhere;

  bool hasDirection() const { return outside != 0; }
  /// True when a pass this way moves a tag out of a zone or into one.
  bool carries(Direction way) const {
    return inside_zone != outside_zone && way != Direction::kNone;
  }
  /// For a way other than kNone. Either may be kNowhere.
  PlaceId zoneBefore(Direction way) const {
    return way == Direction::kOut ? inside_zone : outside_zone;
  }
  PlaceId zoneAfter(Direction way) const {
    return way == Direction::kOut ? outside_zone : inside_zone;
  }
};

/// What one antenna serves: a zone, a portal or one of each.
struct AntennaRole {
  PlaceId zone = PlaceId::kNowhere;
  PlaceId portal = PlaceId::kNowhere;
  AntennaSet bit_in_zone = 0;
  AntennaSet bit_in_portal = 0;
  Side side = Side::kInside;
};

struct Limits {
  /// About 200 MB.
  std::uint32_t zone_tags = 1'200'000;
  /// For each portal: many times what fits through a door at once.
  std::uint32_t portal_tags = 50'000;
};

/// The URI that `setting` gives. Throws Error, which shows `example`.
std::string uriIn(const Setting& setting, std::string_view example);

/// The site's zones and portals, checked. Zones take the first PlaceIds and portals the rest.
class Layout {
 public:
  /// Reads `[zones]`, `[portals]` and `[cleaning]`. Throws Error.
  Layout(const Setting& site, ReaderNames& readers);

  const std::vector<Place>& places() const { return places_; }
  const std::vector<ZoneSpec>& zones() const { return zones_; }
  const std::vector<PortalSpec>& portals() const { return portals_; }
  const Limits& limits() const { return limits_; }

  bool isZone(PlaceId place) const { return indexOf(place) < zones_.size(); }
  /// A portal's position in portals().
  std::size_t portalIndex(PlaceId portal) const { return indexOf(portal) - zones_.size(); }
  const PortalSpec& portal(PlaceId place) const { return portals_[portalIndex(place)]; }

  /// In the order of their bits.
  const std::vector<Port>& antennasOf(PlaceId place) const { return antennas_[indexOf(place)]; }
  static AntennaSet bitOf(std::size_t position) { return AntennaSet{1} << (position % 32); }

  const AntennaRole& roleOf(ReaderId reader, std::uint16_t antenna) const {
    if (indexOf(reader) >= roles_.size()) return unassigned_;
    const std::vector<AntennaRole>& roles = roles_[indexOf(reader)];
    return antenna < roles.size() ? roles[antenna] : unassigned_;
  }

  /// The zone that `setting` names. Throws Error.
  PlaceId zoneNamed(const Setting& setting) const;
  /// The zone or portal called `name`, which was read from `setting`. Throws Error.
  PlaceId placeNamed(const Setting& setting, const std::string& name) const;

 private:
  PlaceId addPlace(const Setting& table);
  void addZone(const Setting& table, ReaderNames& readers);
  void addPortal(const Setting& table, ReaderNames& readers);
  AntennaSet addAntennas(const Setting& list, PlaceId place, Side side, ReaderNames& readers);

  std::vector<Place> places_;
  std::vector<std::vector<Port>> antennas_;
  std::vector<ZoneSpec> zones_;
  std::vector<PortalSpec> portals_;
  /// By reader, then antenna.
  std::vector<std::vector<AntennaRole>> roles_;
  AntennaRole unassigned_;
  Limits limits_;
};

}  // namespace edge::cleaning
