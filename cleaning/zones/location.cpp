// The part of Zones that chooses between the zones that read one tag.

#include <algorithm>

#include "cleaning/zones/zones.h"

namespace edge::cleaning {
namespace {

/// Seconds over which strength fades: a reader hops through enough channels to even them out. It
/// is longer for a tag with gaps, as when readers take turns.
constexpr float kShortestFading = 4;
constexpr float kLongestFading = 15;
/// However seldom a tag is read, about its last ten reads count.
constexpr float kLeastKept = 0.9F;

/// 6 dB, in weightOf(): more than frequency hopping can open between two antennas.
constexpr float kClearLead = 8;
/// 3 dB. It moves a tag that has just come, or one for which it lasts kLastingLead.
constexpr float kLead = 2.83F;
constexpr std::chrono::milliseconds kLastingLead = 15s;
constexpr Duration kSettling = 4s;
/// Longer than someone walking by shades an antenna.
constexpr Duration kShortestReversal = 3s;

/// A zone that misses its tag for this long, and for longer than it is used to, has lost it...
constexpr float kShortestLoss = 2;
constexpr float kLossFactor = 3;
/// ...if other zones have read it this often meanwhile.
constexpr std::uint8_t kReadsToTakeOver = 2;
/// A zone that lost a tag and has it back this soon was only waiting for its turn.
constexpr Duration kLongestTurn = 15s;

/// A reader's progress trails by up to a keepalive; by more, it has stalled.
constexpr Duration kStall = 2s;
/// Time for a tag that a portal has placed to leave the range of the antennas behind it.
constexpr Duration kClearOfDoor = 10s;
/// A room cannot read its tag to win it back, so another zone must read it this often, over
/// kShortestLoss and with no longer pause than this.
constexpr std::uint8_t kReadsToTakeFromRoom = 3;
constexpr Duration kLongestPause = 30s;

Duration lossTimeOf(const ZoneTag& tag) {
  return fromSeconds(std::max(kShortestLoss, kLossFactor * tag.rhythm.longest()));
}

/// For a placed tag: its reads elsewhere were strays, or were behind the door that it has left.
bool haveRivalReadsLapsed(const ZoneTag& tag, Time time) {
  const bool at_door = tag.last_read < tag.arrived + kClearOfDoor;
  return time - tag.last_read > (at_door ? lossTimeOf(tag) : kLongestPause);
}

bool isTakenFromRoom(const ZoneTag& tag) {
  return tag.last_read >= tag.arrived + kClearOfDoor &&
         tag.reads_elsewhere >= kReadsToTakeFromRoom &&
         secondsIn(tag.last_read - tag.first_elsewhere) >= kShortestLoss;
}

/// `rival` must be near what the zone had, or the zone's best antenna may only be awaiting its
/// turn.
bool isReversed(const ZoneTag& tag, float rival) {
  return tag.reversal.isClear() && rival >= tag.strengths.ofBestRival() &&
         tag.reversal.age() >= std::max(kShortestReversal, lossTimeOf(tag)) &&
         kLead * rival > tag.strengths.ofHome();
}

/// Lets the time from the tag's last read pass.
void fade(ZoneTag& tag, Time until) {
  using std::chrono::floor;
  using std::chrono::milliseconds;
  // Rounding the times and not the gap lets short gaps add up.
  const milliseconds passed = floor<milliseconds>(until) - floor<milliseconds>(tag.last_read);
  tag.reversal.letPass(passed.count());

  const bool led = tag.strengths.ofBestRival() > kLead * tag.strengths.ofHome();
  // One stray read before a long silence is no lasting lead.
  const milliseconds led_for = milliseconds(tag.led_for_ms) + std::min<milliseconds>(passed, 2s);
  tag.led_for_ms = led ? static_cast<std::uint16_t>(std::min(led_for, kLastingLead).count()) : 0;

  const float elapsed = secondsIn(until - tag.last_read);
  const float memory = std::clamp(tag.rhythm.longest(), kShortestFading, kLongestFading);
  tag.strengths.fade(std::max(memory / (memory + elapsed), kLeastKept));
}

}  // namespace

void Zones::weighRead(Slot slot, const Read& read, const AntennaRole& role) {
  ZoneTag& tag = tags_[slot];
  const float home_before = tag.strengths.ofHome();
  if (tag.state == ZoneTag::State::kPlaced && haveRivalReadsLapsed(tag, read.time)) {
    tag.forgetRivalReads();
  }
  if (read.time > tag.last_read) fade(tag, read.time);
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

  tag.strengths.addToHome(weightOf(read));
  if (tag.unweighed) [[unlikely]] {
    // Its rivals have had a head start.
    tag.strengths.levelRivals();
    tag.forgetRivalReads();
    tag.antennas = 0;
    tag.unweighed = false;
  }
  if (read.time >= tag.last_read) tag.reversal.addHomeRead(read);
  // For a tag that a portal placed, the time since then is no gap between reads.
  if (read.time > tag.last_at_home && tag.antennas != 0) learnGap(tag, read.time);
  tag.antennas |= role.bit_in_zone;
  if (read.time <= tag.last_at_home) return;
  tag.last_at_home = read.time;
  if (tag.timer_due == kNever) watch(slot);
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
  const float strength = tag.strengths.addToRival(role.zone, weightOf(read));
  if (read.time < tag.last_read) return;

  if (strength >= tag.strengths.ofBestRival()) tag.reversal.addRivalRead(read);
  tag.heard_anew = tag.heard_anew || anew;
  if (tag.reads_elsewhere == 0) tag.first_elsewhere = read.time;
  if (tag.reads_elsewhere < 255) ++tag.reads_elsewhere;

  bool moved = false;
  if (tag.state == ZoneTag::State::kArriving) {
    moved = strength > tag.strengths.ofHome();
  } else if (tag.state == ZoneTag::State::kPlaced && tag.antennas == 0) {
    moved = isTakenFromRoom(tag);
  } else {
    // A zone's first read of a tag never moves it, however strong.
    moved = !anew && (isOutread(tag, strength) || (!deaf && isReversed(tag, strength)));
    if (!moved && tag.reads_elsewhere >= kReadsToTakeOver) {
      moved = deaf ? tag.heard_anew : hasHomeLostIt(tag, strength);
    }
  }
  if (moved && !(tag.unweighed && awaitsHome(tag, deaf))) moveToLastZone(slot);
}

bool Zones::awaitsHome(const ZoneTag& tag, bool deaf) const {
  if (deaf) {
    return zones_[indexOf(tag.home())].overlaps ||
           tag.last_read - tag.first_elsewhere < kLongestPause;
  }
  const Time heard = std::min(tag.last_read, listening_.heardUpTo(tag.home()));
  return secondsIn(heard - listening_.resumedAt(tag.home())) <= kLongestRest;
}

bool Zones::isOutread(const ZoneTag& tag, float rival) {
  if (rival < tag.strengths.ofBestRival()) return false;
  const Duration stay = tag.last_read - tag.arrived;
  const bool first_zone = tag.previous == PlaceId::kNowhere;
  if (first_zone && stay < kArrivalWait) return false;
  const bool lead_is_enough =
      (first_zone && stay < kSettling) || tag.led_for_ms >= kLastingLead.count();
  return rival > (lead_is_enough ? kLead : kClearLead) * tag.strengths.ofHome();
}

bool Zones::isHomeDeaf(const ZoneTag& tag, Time time) const {
  return missesAntenna(tag) || listening_.heardUpTo(tag.home()) < time - kStall;
}

bool Zones::hasHomeLostIt(const ZoneTag& tag, float rival) const {
  if (tag.last_read - tag.last_at_home <= lossTimeOf(tag)) return false;
  if (kClearLead * rival < tag.strengths.ofBestRival()) return false;
  const Time since = std::max(tag.last_at_home, listening_.resumedAt(tag.home(), tag.antennas));
  return std::min(tag.last_read, listening_.heardUpTo(tag.home())) - since > lossTimeOf(tag);
}

bool Zones::wasLastElsewhere(const ZoneTag& tag) const {
  if (tag.reads_elsewhere == 0 || tag.last_zone == tag.home()) return false;
  if (tag.heard_anew && !zones_[indexOf(tag.home())].overlaps) return true;
  // Where zones overlap, it is chance which has the last read of a tag that is carried off.
  const Duration outlasted = tag.last_read - tag.last_at_home;
  return outlasted > std::min(lossTimeOf(tag), timeoutOf(tag) / 2);
}

void Zones::moveToLastZone(Slot slot) {
  ZoneTag& tag = tags_[slot];
  const PlaceId from = tag.home();
  tag.strengths.moveHomeTo(tag.last_zone);

  if (tag.state != ZoneTag::State::kArriving) {
    const Time arrived = tag.reversal.isClear()
                             ? std::max(tag.last_read - tag.reversal.age(), tag.arrived)
                             : std::max(tag.first_elsewhere, tag.last_at_home);
    const Time left =
        tag.state == ZoneTag::State::kPlaced ? arrived : std::min(arrived, tag.last_at_home);
    sink_.onMovement(Departure{tag.epc, from, tag.home(), tag.arrived, left});
    sink_.onMovement(Arrival{tag.epc, tag.home(), from, arrived});

    const Duration away = arrived - tag.arrived;
    if (tag.home() == tag.previous && tag.previous_fell_silent && away <= kLongestTurn) {
      tag.rhythm.addGap(secondsIn(away));
    }
    tag.previous = from;
    tag.previous_fell_silent = secondsIn(tag.last_read - tag.last_at_home) > tag.rhythm.longest();
    tag.arrived = arrived;
    tag.state = ZoneTag::State::kPresent;
  }
  tag.last_at_home = tag.last_read;
  tag.antennas = tag.last_antennas;
  tag.unweighed = false;
  tag.forgetRivalReads();
  watch(slot);
}

}  // namespace edge::cleaning
