#include "readers/simulator/layout.h"

#include <fmt/core.h>

namespace edge::readers::simulator {
namespace {

constexpr double kHalfDoor = 1.5;
constexpr double kTrailerLength = 14;
constexpr double kPortalDbm = 30;
constexpr double kLeft = -1;
constexpr double kRight = 1;
constexpr Vec kDown{0, 0, -1};

PlaceId addArea(Layout& layout, std::string name, Area::Kind kind, Vec centre) {
  layout.areas.push_back({std::move(name), kind, centre});
  return static_cast<PlaceId>(layout.areas.size() - 1);
}

/// On a post half a metre from the wall, looking across the door and 30 degrees away from it.
Antenna doorAntenna(PlaceId door, Vec centre, Antenna::Side side, double post) {
  const double away = side == Antenna::Side::kInside ? 0.5 : -0.5;
  return {door, side, centre + Vec{post * kHalfDoor, away, 1.1}, unit({-post * 0.866, away, 0}),
          kPortalDbm};
}

void addWallsAround(Layout& layout, Vec door) {
  for (const double post : {kLeft, kRight}) {
    const Vec edge = door + Vec{post * (kHalfDoor + 0.1), 0, 0};
    layout.walls.push_back({edge, door + Vec{post * kDoorPitch / 2, 0, 0}});
    layout.walls.push_back({edge + Vec{0, -1, 0}, edge + Vec{0, -kTrailerLength, 0}});
  }
}

}  // namespace

std::vector<PlaceId> Layout::all(Area::Kind kind) const {
  std::vector<PlaceId> found;
  for (std::size_t position = 0; position < areas.size(); ++position) {
    if (areas[position].kind == kind) found.push_back(static_cast<PlaceId>(position));
  }
  return found;
}

void Layout::addDock() {
  using enum Antenna::Side;
  for (int number = 1; number <= 4; ++number) {
    const Vec centre{(number - 1) * kDoorPitch, 0, 0};
    const PlaceId door = addArea(*this, fmt::format("door-{}", number), Area::Kind::kDoor, centre);
    if (number <= 3) stations.push_back({fmt::format("dock-{}", number)});
    Station& station = stations.back();
    station.antennas.push_back(doorAntenna(door, centre, kInside, kLeft));
    station.antennas.push_back(doorAntenna(door, centre, kOutside, kRight));
    if (number <= 2) {
      station.antennas.push_back(doorAntenna(door, centre, kInside, kRight));
      station.antennas.push_back(doorAntenna(door, centre, kOutside, kLeft));
    }
    const Vec half{kHalfDoor, 0, 0};
    if (number % 2 == 1) station.photocells.push_back({door, {centre - half, centre + half}});
    addWallsAround(*this, centre);
  }
}

void Layout::addStorage() {
  const Vec gate{1.5 * kDoorPitch, 13, 0};
  const PlaceId aisle = addArea(*this, "aisle", Area::Kind::kCheckpoint, gate);
  stations.push_back({"aisle"});
  for (const double post : {kLeft, kRight}) {
    stations.back().antennas.push_back(
        {aisle, {}, gate + Vec{post * kHalfDoor, 0, 1.1}, {-post, 0, 0}, kPortalDbm});
  }

  stations.push_back({"storage"});
  const auto add_zone = [&](const char* name, Area::Kind kind, Vec centre) {
    stations.back().antennas.push_back(
        {addArea(*this, name, kind, centre), {}, centre + Vec{0, -1, 3.5}, unit({0, 1, -2.7}), 31});
  };
  add_zone("staging", Area::Kind::kStaging, {-7, 11, 0});
  add_zone("rack-a", Area::Kind::kRack, gate + Vec{-6, 8, 0});
  add_zone("rack-b", Area::Kind::kRack, gate + Vec{0, 8, 0});
  add_zone("rack-c", Area::Kind::kRack, gate + Vec{6, 8, 0});
}

void Layout::addBelt() {
  const Vec centre{-25, 20, 0};
  const PlaceId belt = addArea(*this, "belt", Area::Kind::kBelt, centre);
  // The photocell is upstream of the antenna, by a distance that the site file does not give.
  const Segment beam{centre + Vec{-0.5, -0.6, 0}, centre + Vec{0.5, -0.6, 0}};
  stations.push_back({"belt", {{belt, {}, centre + Vec{0, 0, 1.0}, kDown, 30}}, {{belt, beam}}});
}

void Layout::addBench() {
  const Vec centre{-25, 45, 0};
  const PlaceId bench = addArea(*this, "bench", Area::Kind::kBench, centre);
  stations.push_back({"bench", {{bench, {}, centre + Vec{0, 0, 1.0}, kDown, 22}}});
}

}  // namespace edge::readers::simulator
