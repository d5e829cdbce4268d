#include "edge-agent/console/antennas.h"

namespace edge::console {
namespace {

constexpr float kWeightOfOneRead = 0.02F;

}  // namespace

void Antennas::setUp(const cleaning::Layout& layout, const ReaderNames& readers) {
  readers_ = &readers;
  by_port_.clear();
  for (Antenna& antenna : antennas_) {
    antenna.zone = antenna.portal = antenna.side = "";
    antenna.in_use = false;
  }
  for (std::size_t index = 0; index < layout.places().size(); ++index) {
    const auto place = static_cast<PlaceId>(index);
    for (const Port port : layout.antennasOf(place)) {
      const AntennaId id = admit(port);
      if (id == AntennaId::kNone) continue;
      Antenna& antenna = antennas_[indexOf(id)];
      (layout.isZone(place) ? antenna.zone : antenna.portal) = layout.places()[index].name;
      if (layout.isZone(place) || !layout.portal(place).hasDirection()) continue;
      const bool inside = layout.roleOf(port.reader, port.number).side == cleaning::Side::kInside;
      antenna.side = inside ? "inside" : "outside";
    }
  }
}

AntennaId Antennas::note(const Read& read) {
  AntennaId id = find({read.reader, read.antenna});
  if (id == AntennaId::kNone) [[unlikely]] {
    id = admit({read.reader, read.antenna});
    if (id == AntennaId::kNone) return id;
  }
  Antenna& antenna = antennas_[indexOf(id)];
  antenna.reads.add(read.time);
  antenna.last_read = std::max(antenna.last_read, read.time);
  if (read.centi_dbm) {
    const float dbm = static_cast<float>(*read.centi_dbm) / 100;
    const float mean = antenna.mean_dbm.value_or(dbm);
    antenna.mean_dbm = mean + (dbm - mean) * kWeightOfOneRead;
  }
  return id;
}

AntennaId Antennas::find(Port port) const {
  if (indexOf(port.reader) >= by_port_.size()) return AntennaId::kNone;
  const std::vector<AntennaId>& ids = by_port_[indexOf(port.reader)];
  return port.number < ids.size() ? ids[port.number] : AntennaId::kNone;
}

AntennaId Antennas::admit(Port port) {
  if (port.number > kMost) return AntennaId::kNone;
  const std::pair name((*readers_)[port.reader], port.number);
  auto known = by_name_.find(name);
  if (known == by_name_.end()) {
    if (antennas_.size() == kMost) return AntennaId::kNone;
    known = by_name_.emplace(name, static_cast<AntennaId>(antennas_.size())).first;
    antennas_.push_back({.reader = name.first, .number = name.second});
  }
  antennas_[indexOf(known->second)].in_use = true;

  if (indexOf(port.reader) >= by_port_.size()) by_port_.resize(indexOf(port.reader) + 1);
  std::vector<AntennaId>& ids = by_port_[indexOf(port.reader)];
  if (port.number >= ids.size()) ids.resize(port.number + 1U, AntennaId::kNone);
  return ids[port.number] = known->second;
}

}  // namespace edge::console
