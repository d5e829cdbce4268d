#include "cleaning/listening.h"

#include <algorithm>
#include <utility>

namespace edge::cleaning {

Listening::Listening(const Layout& layout, const ReaderNames& names)
    : layout_(layout), names_(names), readers_(names.size()), places_(layout.places().size()) {
  const auto use = [](PlaceState& place, ReaderId reader) {
    if (std::ranges::count(place.readers, reader) == 0) place.readers.push_back(reader);
  };
  for (std::size_t index = 0; index < places_.size(); ++index) {
    for (const Port port : layout.antennasOf(static_cast<PlaceId>(index))) {
      places_[index].antennas.push_back({port});
      use(places_[index], port.reader);
    }
  }
  for (const PortalSpec& portal : layout.portals()) {
    if (portal.trigger) use(places_[indexOf(portal.place)], portal.trigger->reader);
  }
}

std::vector<PlaceId> Listening::onHealth(const Health& health) {
  const bool down = health.state == Health::kDown;
  const auto reader = names_.find(health.source);
  const auto port = reader ? std::nullopt : names_.findPort(health.source);
  bool comes_up = false;
  if (reader && indexOf(*reader) < readers_.size()) {
    Reader& known = readers_[indexOf(*reader)];
    known.down = down;
    comes_up = std::exchange(known.awaited, false) && !down;
  }

  std::vector<PlaceId> changed;
  for (std::size_t index = 0; index < places_.size(); ++index) {
    for (Antenna& antenna : places_[index].antennas) {
      if (antenna.port == port) antenna.faulty = down;
      if (comes_up && antenna.port.reader == reader) antenna.resumed = health.time;
    }
    if (refresh(places_[index], health.time)) changed.push_back(static_cast<PlaceId>(index));
  }
  return changed;
}

void Listening::setStopped(bool stopped, Time time) {
  stopped_ = stopped;
  for (PlaceState& place : places_) {
    // A start with no stop before it follows a crash, which was an outage too.
    for (Antenna& antenna : place.antennas) antenna.down = true;
    refresh(place, time);
  }
}

void Listening::awaitReaders() {
  for (Reader& reader : readers_) reader.awaited = true;
}

bool Listening::refresh(PlaceState& place, Time time) {
  bool changed = false;
  place.down = 0;
  place.blind = !place.antennas.empty();
  for (std::size_t position = 0; position < place.antennas.size(); ++position) {
    Antenna& antenna = place.antennas[position];
    const bool down = antenna.faulty || isDown(antenna.port.reader);
    if (antenna.down != down) (down ? antenna.failed : antenna.resumed) = time;
    changed |= antenna.down != down;
    antenna.down = down;
    if (down) place.down |= Layout::bitOf(position);
    place.blind &= down;
  }
  const bool impaired =
      place.down != 0 || std::ranges::any_of(place.readers, [&](auto id) { return isDown(id); });
  return std::exchange(place.impaired, impaired) != impaired || changed;
}

void Listening::setProgress(ReaderId reader, Time progress) {
  if (indexOf(reader) >= readers_.size()) return;
  Time& known = readers_[indexOf(reader)].progress;
  known = known == kNever ? progress : std::max(known, progress);
}

Time Listening::progressOf(ReaderId reader) const {
  return ended_ || isDown(reader) ? kNever : readers_[indexOf(reader)].progress;
}

Time Listening::heardUpTo(PlaceId place) const {
  Time heard = kNever;
  for (const ReaderId reader : places_[indexOf(place)].readers) {
    heard = std::min(heard, progressOf(reader));
  }
  return heard;
}

std::optional<ReaderId> Listening::readerBehind(PlaceId place, Time time) const {
  for (const ReaderId reader : places_[indexOf(place)].readers) {
    if (progressOf(reader) < time) return reader;
  }
  return std::nullopt;
}

bool Listening::anyZoneImpaired() const {
  const auto impaired = [&](PlaceId place) { return places_[indexOf(place)].impaired; };
  return std::ranges::any_of(layout_.zones(), impaired, &ZoneSpec::place) ||
         std::ranges::any_of(layout_.portals(), [&](const PortalSpec& portal) {
           return impaired(portal.place) && portal.inside_zone != portal.outside_zone;
         });
}

bool Listening::anyPortalImpaired() const {
  return std::ranges::any_of(layout_.portals(), [&](const PortalSpec& portal) {
    return places_[indexOf(portal.place)].impaired;
  });
}

Time Listening::resumedAt(PlaceId place, AntennaSet antennas) const {
  return latest(place, antennas, &Antenna::resumed);
}

Time Listening::failedAt(PlaceId place, AntennaSet antennas) const {
  return latest(place, antennas, &Antenna::failed);
}

Time Listening::latest(PlaceId place, AntennaSet antennas, Time Antenna::* change) const {
  const std::vector<Antenna>& all = places_[indexOf(place)].antennas;
  Time time = kLongAgo;
  for (std::size_t position = 0; position < all.size(); ++position) {
    if ((antennas & Layout::bitOf(position)) == 0) continue;
    time = std::max(time, all[position].*change);
  }
  return time;
}

}  // namespace edge::cleaning
