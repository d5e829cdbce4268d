#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/ids.h"
#include "readers/simulator/geometry.h"

namespace edge::readers::simulator {

/// A zone or a portal. Every portal is a line of constant y.
struct Area {
  enum class Kind { kDoor, kCheckpoint, kBelt, kBench, kStaging, kRack };

  std::string name;
  Kind kind = Kind::kDoor;
  Vec centre;

  bool isZone() const { return kind == Kind::kStaging || kind == Kind::kRack; }
};

struct Antenna {
  enum class Side { kNeither, kInside, kOutside };

  PlaceId area{};
  Side side = Side::kNeither;
  Vec position;
  /// The unit vector along its main lobe.
  Vec aim;
  double power_dbm = 0;
};

struct Photocell {
  PlaceId area{};
  Segment beam;
};

/// A reader and what is wired to it. Ports count from 1.
struct Station {
  std::string name;
  std::vector<Antenna> antennas;
  std::vector<Photocell> photocells;
};

/// All that is bolted down. A PlaceId is a position in `areas`, and a ReaderId one in `stations`.
struct Layout {
  std::vector<Area> areas;
  std::vector<Station> stations;
  /// Sheet metal: the dock wall and the sides of trailers.
  std::vector<Segment> walls;

  const Area& operator[](PlaceId area) const { return areas[indexOf(area)]; }
  std::vector<PlaceId> all(Area::Kind kind) const;

  /// Four doors side by side. The first two have a reader and four antennas each; the others share
  /// a reader and have two each. The first and third have a photocell.
  void addDock();
  /// A staging area, three racks, and the checkpoint on the way to them.
  void addStorage();
  void addBelt();
  void addBench();
};

/// From one door's centre to the next.
inline constexpr double kDoorPitch = 4.2;

}  // namespace edge::readers::simulator
