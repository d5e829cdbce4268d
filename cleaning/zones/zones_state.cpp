// The part of Zones that carries it over a restart.

#include "cleaning/state/saved_site.h"
#include "cleaning/zones/zones.h"

namespace edge::cleaning {
namespace {

/// Times are written as differences, which are half as long. A contest between zones that was
/// going on is left out: it starts again from the strengths.
void saveZoneTag(ArchiveWriter& archive, const ZoneTag& tag, Time now) {
  archive(tag.epc, ZoneTag::State{tag.state}, now - tag.last_at_home,
          tag.last_at_home - tag.arrived, tag.strengths, tag.rhythm, tag.antennas, tag.previous,
          bool{tag.read_again}, bool{tag.unweighed});
}

ZoneTag readZoneTag(ArchiveReader& archive, Time now) {
  ZoneTag tag;
  archive(tag.epc);
  tag.state = archive.next<ZoneTag::State>();
  tag.last_read = tag.last_at_home = now - archive.next<Duration>();
  tag.arrived = tag.last_at_home - archive.next<Duration>();
  archive(tag.strengths, tag.rhythm, tag.antennas, tag.previous);
  tag.read_again = archive.next<bool>();
  tag.unweighed = archive.next<bool>();
  return tag;
}

}  // namespace

void Zones::save(ArchiveWriter& archive) const {
  archive(zones_.size());
  for (const Zone& zone : zones_) archive(zone.patience, zone.overlaps);
  archive(tags_.size());
  for (Slot slot = 0; slot < tags_.slotCount(); ++slot) {
    if (!tags_[slot].epc.empty()) saveZoneTag(archive, tags_[slot], timers_.now());
  }
}

std::vector<Departure> Zones::restore(ArchiveReader& archive, const SavedSite& site) {
  for (std::size_t index = 0, count = archive.count(); index < count; ++index) {
    const PlaceId place = site.surviving(static_cast<PlaceId>(index));
    Zone retired;
    Zone& zone = place == PlaceId::kNowhere ? retired : zones_.at(indexOf(place));
    archive(zone.patience, zone.overlaps);
  }

  std::vector<Departure> stranded;
  for (std::size_t left = archive.count(); left > 0; --left) {
    ZoneTag tag = readZoneTag(archive, timers_.now());
    const PlaceId saved_home = tag.home();
    tag.strengths.renumber([&](PlaceId zone) { return site.surviving(zone); });
    if (tag.home() == PlaceId::kNowhere) {
      if (!tag.isReported()) continue;
      stranded.push_back({tag.epc, site.translate(saved_home), PlaceId::kNowhere, tag.arrived,
                          tag.last_at_home, true});
      continue;
    }
    tag.previous = site.surviving(tag.previous);
    if (tag.state == ZoneTag::State::kGone) {
      ++gone_count_;
    } else if (!site.isWiredTheSame(saved_home)) {
      forgetSignal(tag);
    }
    const Slot slot = tags_.add(tag.epc);
    tags_[slot] = std::move(tag);
  }
  return stranded;
}

void Zones::forgetSignal(ZoneTag& tag) const {
  const bool is_room = zones_[indexOf(tag.home())].is_room;
  if (is_room && tag.state == ZoneTag::State::kPresent) tag.state = ZoneTag::State::kPlaced;
  tag.strengths = Strengths(tag.home());
  // Any of the zone's antennas may be the one that reads it.
  tag.antennas = tag.state == ZoneTag::State::kPlaced ? 0 : ~AntennaSet{0};
  tag.unweighed = !is_room;
}

void Zones::recallArrival(const Epc& epc, PlaceId zone, Time time, bool by_portal) {
  Slot slot = tags_.find(epc);
  if (slot == kNoSlot) {
    // The limit on tags was kept when this was decided.
    slot = tags_.add(epc);
    tags_[slot].rhythm = {};
  } else if (tags_[slot].state == ZoneTag::State::kGone) {
    --gone_count_;
  }
  ZoneTag& tag = tags_[slot];
  const Rhythm rhythm = tag.home() == zone ? tag.rhythm : Rhythm();
  tag = ZoneTag();
  tag.epc = epc;
  tag.state = by_portal ? ZoneTag::State::kPlaced : ZoneTag::State::kPresent;
  tag.arrived = tag.last_at_home = tag.last_read = time;
  tag.strengths = Strengths(zone);
  tag.rhythm = rhythm;
  tag.read_again = true;
  forgetSignal(tag);
}

void Zones::recallDeparture(const Epc& epc, Time last_seen) {
  const Slot slot = tags_.find(epc);
  if (slot == kNoSlot || !tags_[slot].isReported()) return;
  ZoneTag& tag = tags_[slot];
  tag.last_at_home = tag.last_read = last_seen;
  markGone(slot);
}

void Zones::recallCarry(const Epc& epc, PlaceId to) {
  const ZoneTag* tag = reportedStayOf(epc);
  if (tag != nullptr && tag->home() == to) tags_[tags_.find(epc)].state = ZoneTag::State::kPlaced;
}

const ZoneTag* Zones::reportedStayOf(const Epc& epc) const {
  const Slot slot = tags_.find(epc);
  return slot != kNoSlot && tags_[slot].isReported() ? &tags_[slot] : nullptr;
}

void Zones::resume() {
  any_suspended_ = true;
  onResumed();
}

}  // namespace edge::cleaning
