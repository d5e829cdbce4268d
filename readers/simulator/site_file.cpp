#include "readers/simulator/site_file.h"

#include <fmt/format.h>

namespace edge::readers::simulator {
namespace {

std::string antennaLine(const Layout& layout, PlaceId area, Antenna::Side side, const char* key) {
  std::vector<std::string> ports;
  for (const Station& station : layout.stations) {
    for (std::size_t port = 0; port < station.antennas.size(); ++port) {
      const Antenna& antenna = station.antennas[port];
      if (antenna.area != area || antenna.side != side) continue;
      ports.push_back(fmt::format("\"{}:{}\"", station.name, port + 1));
    }
  }
  return ports.empty() ? "" : fmt::format("{} = [{}]\n", key, fmt::join(ports, ", "));
}

std::string triggerLine(const Layout& layout, PlaceId area) {
  for (const Station& station : layout.stations) {
    for (std::size_t port = 0; port < station.photocells.size(); ++port) {
      if (station.photocells[port].area != area) continue;
      return fmt::format("trigger = \"{}:{}\"\n", station.name, port + 1);
    }
  }
  return "";
}

std::string areaTable(const Layout& layout, PlaceId id) {
  const Area& area = layout[id];
  return fmt::format("\n[{}.{}]\n", area.isZone() ? "zones" : "portals", area.name) +
         antennaLine(layout, id, Antenna::Side::kNeither, "antennas") +
         antennaLine(layout, id, Antenna::Side::kInside, "inside") +
         antennaLine(layout, id, Antenna::Side::kOutside, "outside") + triggerLine(layout, id) +
         (area.kind == Area::Kind::kBench ? "close_after = \"4s\"\n" : "") +
         fmt::format("location = \"urn:epc:id:sgln:0614141.00777.{}\"\n", indexOf(id) + 1);
}

}  // namespace

std::string siteFile(const Layout& layout, std::span<const std::string> addresses) {
  std::string text = "[agent]\nid = \"simulated\"\n";
  for (std::size_t station = 0; station < addresses.size(); ++station) {
    text += fmt::format("\n[readers.{}]\ndriver = \"llrp\"\naddress = \"{}\"\n",
                        layout.stations[station].name, addresses[station]);
  }
  for (std::size_t area = 0; area < layout.areas.size(); ++area) {
    text += areaTable(layout, static_cast<PlaceId>(area));
  }
  return text;
}

}  // namespace edge::readers::simulator
