// The part of Zones that chooses between the zones that read one tag.

#include <algorithm>

#include "cleaning/power.h"
#include "cleaning/zones/zones.h"

namespace edge::cleaning {
namespace {

/// Seconds over which energy fades: a reader hops through enough channels to even them out.
constexpr float kEnergyMemory = 5;
/// A tag that is read seldom needs this many reads for the same.
constexpr float kReadsRemembered = 8;
/// 5 dB: twice the deviation that frequency hopping gives a still tag's reads.
constexpr float kMoveMargin = 3.16F;

/// A zone that misses its tag for this long, and for longer than it is used to, has lost it...
constexpr float kShortestLoss = 2;
constexpr float kLossFactor = 3;
/// ...if other zones have read it this often meanwhile.
constexpr std::uint8_t kReadsToTakeOver = 2;
/// A reader's progress trails by up to a keepalive; by more, it has stalled.
constexpr Duration kStall = 2s;
/// Time for a tag that a portal has placed to leave the range of the antennas behind it.
constexpr Duration kClearOfDoor = 10s;

}  // namespace

void Zones::weighRead(Slot slot, const Read& read, const AntennaRole& role) {
  ZoneTag& tag = tags_[slot];
  const float home_before = tag.strengths.ofHome();
  if (read.time > tag.last_read) {
    const auto elapsed = static_cast<float>(toSeconds(read.time - tag.last_read));
    const float memory = std::max(kEnergyMemory, kReadsRemembered * tag.rhythm.usual());
    tag.strengths.fade(memory / (memory + elapsed));
  }
  if (read.time >= tag.last_read) {
    if (read.time > tag.last_read || role.zone != tag.last_zone) tag.last_antennas = 0;
    tag.last_antennas |= role.bit_in_zone;
    tag.last_read = read.time;
    tag.last_zone = role.zone;
  }
  if (role.zone != tag.home()) {
    weighRival(slot, read, role, home_before);
    return;
  }

  tag.strengths.addToHome(powerOf(centiDbmOf(read)));
  tag.antennas |= role.bit_in_zone;
  if (read.time <= tag.last_at_home) return;
  learnGap(tag, read.time);
  tag.last_at_home = read.time;
  if (tag.reads_elsewhere != 0) {
    // Two zones are reading it in turn.
    zones_[indexOf(role.zone)].overlaps = true;
    tag.reads_elsewhere = 0;
    tag.heard_anew = false;
  }
}

void Zones::weighRival(Slot slot, const Read& read, const AntennaRole& role, float home_before) {
  ZoneTag& tag = tags_[slot];
  const bool deaf = isHomeDeaf(tag, read.time);
  // A zone that cannot listen keeps the strength it had, or any cross read would take its tags.
  if (deaf) tag.strengths.addToHome(home_before - tag.strengths.ofHome());
  const bool anew = !tag.strengths.hasHeard(role.zone);
  const float energy = tag.strengths.addToRival(role.zone, powerOf(centiDbmOf(read)));
  if (read.time < tag.last_read) return;

  tag.heard_anew |= anew;
  if (tag.reads_elsewhere == 0) tag.first_elsewhere = read.time;
  if (tag.reads_elsewhere < 255) ++tag.reads_elsewhere;

  bool moved = false;
  if (tag.state == ZoneTag::State::kArriving) {
    moved = energy > tag.strengths.ofHome();
  } else if (tag.state == ZoneTag::State::kPlaced && tag.antennas == 0) {
    moved = read.time >= tag.arrived + kClearOfDoor;
  } else if (tag.reads_elsewhere >= kReadsToTakeOver) {
    moved = deaf ? tag.heard_anew : hasHomeLostIt(tag, read.time);
    moved = moved || energy > kMoveMargin * tag.strengths.ofHome();
  } else {
    // Where zones take turns, a rival never gets two reads in a row.
    moved = !anew && energy > kMoveMargin * tag.strengths.ofHome();
  }
  if (moved) moveToLastZone(slot);
}

bool Zones::isHomeDeaf(const ZoneTag& tag, Time time) const {
  return (listening_.downAntennas(tag.home()) & tag.antennas) != 0 ||
         listening_.heardUpTo(tag.home()) < time - kStall;
}

bool Zones::hasHomeLostIt(const ZoneTag& tag, Time time) const {
  const Time since = std::max(tag.last_at_home, listening_.resumedAt(tag.home(), tag.antennas));
  const double silence = toSeconds(std::min(time, listening_.heardUpTo(tag.home())) - since);
  return silence > std::max(kShortestLoss, kLossFactor * tag.rhythm.longest());
}

void Zones::moveToLastZone(Slot slot) {
  ZoneTag& tag = tags_[slot];
  const PlaceId from = tag.home();
  const bool lost = tag.strengths.addToRival(tag.last_zone, 0) < tag.strengths.ofHome();
  tag.strengths.moveHomeTo(tag.last_zone);
  if (lost) tag.strengths.dropRival(from);

  if (tag.state != ZoneTag::State::kArriving) {
    const Time arrived = std::max(tag.first_elsewhere, tag.last_at_home);
    const Time left = tag.state == ZoneTag::State::kPlaced ? arrived : tag.last_at_home;
    sink_.onMovement(Departure{tag.epc, from, tag.home(), tag.arrived, left});
    sink_.onMovement(Arrival{tag.epc, tag.home(), from, arrived});
    tag.arrived = arrived;
    tag.state = ZoneTag::State::kPresent;
  }
  tag.last_at_home = tag.last_read;
  tag.antennas = tag.last_antennas;
  tag.reads_elsewhere = 0;
  tag.heard_anew = false;
  watch(slot);
}

}  // namespace edge::cleaning
