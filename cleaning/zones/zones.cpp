#include "cleaning/zones/zones.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

using State = ZoneTag::State;

/// A tag that returns within this time was more likely hidden than away.
constexpr Duration kGoneMemory = 5min;
/// Enough departed tags to learn from, and little memory.
constexpr std::uint32_t kMostGone = 16384;
/// No timer is set further ahead, so that one that no longer counts is soon rid of.
constexpr Duration kFurthestTimer = 10min;
/// A tag that has been read well for this long without an antenna does not need it.
constexpr Duration kProofWithoutAntenna = 1min;

}  // namespace

Zones::Zones(const Layout& layout, const Listening& listening, SilenceTimers& timers,
             MovementSink& sink, Counters& counters)
    : listening_(listening),
      timers_(timers),
      sink_(sink),
      evicted_(counters["cleaning.dropped.tag_seen_once"]),
      unplaced_(counters["cleaning.dropped.too_many_tags"]),
      most_tags_(layout.limits().zone_tags) {
  for (const ZoneSpec& spec : layout.zones()) {
    zones_.push_back({spec.timeout, {}, false, layout.antennasOf(spec.place).empty()});
  }
}

Intake Zones::onRead(const Read& read, const AntennaRole& role) {
  Slot slot = tags_.find(read.epc);
  if (slot == kNoSlot) {
    slot = admit(read.epc);
    if (slot == kNoSlot) return Intake::kRefused;
    beginStay(slot, read, role);
    return Intake::kNew;
  }

  ZoneTag& tag = tags_[slot];
  if (read.time == tag.last_read && role.zone == tag.last_zone &&
      (tag.last_antennas & role.bit_in_zone) != 0) {
    return Intake::kDuplicate;
  }
  tag.read_again = true;
  // A late read cannot undo what has been reported.
  if (read.time < tag.arrived) return Intake::kRepeat;
  if (tag.state != State::kGone) {
    weighRead(slot, read, role);
    return Intake::kRepeat;
  }
  if (read.time <= tag.last_read) return Intake::kRepeat;
  if (role.zone == tag.home()) {
    learnGap(tag, read.time);
  } else {
    tag.rhythm = {};
  }
  --gone_count_;
  beginStay(slot, read, role);
  return Intake::kNew;
}

Slot Zones::admit(const Epc& epc) {
  if (tags_.size() - gone_count_ >= most_tags_) {
    const Slot oldest = tags_.oldestSeenOnce();
    if (oldest == kNoSlot) return kNoSlot;
    ZoneTag& tag = tags_[oldest];
    announce(tag);
    sink_.onMovement(
        Departure{tag.epc, tag.home(), PlaceId::kNowhere, tag.arrived, tag.last_at_home, true});
    tags_.removeOldestSeenOnce();
    evicted_.add();
  }
  const Slot slot = tags_.add(epc);
  ZoneTag& tag = tags_[slot];
  tag.rhythm = {};
  tag.read_again = false;
  return slot;
}

void Zones::beginStay(Slot slot, const Read& read, const AntennaRole& role) {
  ZoneTag& tag = tags_[slot];
  tag.state = State::kArriving;
  tag.arrived = tag.last_at_home = tag.last_read = read.time;
  tag.strengths = Strengths(role.zone);
  tag.strengths.addToHome(weightOf(read));
  tag.antennas = tag.last_antennas = role.bit_in_zone;
  tag.last_zone = role.zone;
  tag.previous = PlaceId::kNowhere;
  tag.unweighed = false;
  tag.forgetRivalReads();
  if (!zones_[indexOf(role.zone)].overlaps) announce(tag);
  watch(slot);
}

void Zones::learnGap(ZoneTag& tag, Time read_time) {
  const float gap = secondsIn(read_time - tag.last_at_home);
  // A gap in listening says nothing about the tag. Only long gaps are worth the look-up.
  if (gap > 1 && listening_.resumedAt(tag.home(), tag.antennas) > tag.last_at_home) return;
  zones_[indexOf(tag.home())].patience.addGap(read_time, gap, tag.rhythm);
  tag.rhythm.addGap(gap);
}

void Zones::announce(ZoneTag& tag) {
  if (tag.state != State::kArriving) return;
  tag.state = State::kPresent;
  sink_.onMovement(Arrival{tag.epc, tag.home(), PlaceId::kNowhere, tag.arrived});
}

void Zones::onTimer(const Timer& timer) {
  ZoneTag& tag = tags_[timer.slot];
  if (tag.timer_due != timer.due) return;
  tag.timer_due = kNever;
  if (tag.epc.empty()) return;

  const Time deadline = deadlineOf(tag);
  if (deadline > timer.due) {
    watch(timer.slot);
  } else if (tag.state == State::kGone) {
    forget(timer.slot);
  } else if (tag.state == State::kPresent && missesAntenna(tag)) {
    any_suspended_ = true;
  } else if (listening_.readerBehind(tag.home(), timer.due)) {
    tag.timer_due = timer.due;
    timers_.set({timer.due, tag.home(), timer.slot});
  } else if (tag.state == State::kArriving) {
    announce(tag);
    watch(timer.slot);
  } else if (wasLastElsewhere(tag)) {
    moveToLastZone(timer.slot);
  } else {
    depart(timer.slot, wasInterrupted(tag));
  }
}

Duration Zones::timeoutOf(const ZoneTag& tag) const {
  const Zone& zone = zones_[indexOf(tag.home())];
  return zone.fixed_timeout ? *zone.fixed_timeout : zone.patience.timeoutFor(tag.rhythm);
}

Time Zones::deadlineOf(const ZoneTag& tag) const {
  if (tag.state == State::kPlaced) return kNever;
  if (tag.state == State::kGone) return tag.last_at_home + kGoneMemory;
  const Duration timeout = timeoutOf(tag);
  if (tag.state == State::kArriving) return tag.arrived + std::min(kArrivalWait, timeout);
  return std::max(tag.last_at_home, listening_.resumedAt(tag.home(), tag.antennas)) + timeout;
}

void Zones::watch(Slot slot) {
  ZoneTag& tag = tags_[slot];
  const Time deadline = deadlineOf(tag);
  if (deadline == kNever) return;
  const Time due = std::min(deadline, timers_.now() + kFurthestTimer);
  // An overdue timer is waiting for a stalled reader, which may no longer concern this tag.
  if (tag.timer_due <= due && tag.timer_due > timers_.now()) return;
  tag.timer_due = due;
  // By then the tag may be in another zone, so onTimer() finds which readers to wait for.
  timers_.set(Timer::byTheClock(due, tag.home(), slot));
}

bool Zones::missesAntenna(const ZoneTag& tag) const {
  const AntennaSet missed = listening_.downAntennas(tag.home()) & tag.antennas;
  if (missed == 0) return false;
  return listening_.isBlind(tag.home()) || tag.rhythm.longest() > kLongestRest ||
         tag.last_at_home < listening_.failedAt(tag.home(), missed) + kProofWithoutAntenna;
}

bool Zones::wasInterrupted(const ZoneTag& tag) const {
  return listening_.hasEnded() || listening_.downAntennas(tag.home()) != 0 ||
         listening_.resumedAt(tag.home()) > tag.last_at_home;
}

void Zones::depart(Slot slot, bool uncertain) {
  ZoneTag& tag = tags_[slot];
  sink_.onMovement(
      Departure{tag.epc, tag.home(), PlaceId::kNowhere, tag.arrived, tag.last_at_home, uncertain});
  if (markGone(slot)) watch(slot);
}

bool Zones::markGone(Slot slot) {
  ZoneTag& tag = tags_[slot];
  tag.state = State::kGone;
  tag.read_again = true;  // Evicting it would make no room for a present tag.
  if (++gone_count_ <= kMostGone) return true;
  forget(slot);
  return false;
}

void Zones::forget(Slot slot) {
  --gone_count_;
  tags_.remove(slot);
}

void Zones::onResumed() {
  if (!std::exchange(any_suspended_, false)) return;
  for (Slot slot = 0; slot < tags_.slotCount(); ++slot) {
    if (!tags_[slot].epc.empty() && tags_[slot].timer_due == kNever) watch(slot);
  }
}

void Zones::flush() {
  for (Slot slot = 0; slot < tags_.slotCount(); ++slot) {
    if (!tags_[slot].epc.empty()) announce(tags_[slot]);
  }
}

void Zones::endStayBefore(const Epc& epc, Time crossing) {
  const Slot slot = tags_.find(epc);
  if (slot == kNoSlot) return;
  ZoneTag& tag = tags_[slot];
  announce(tag);
  if (tag.state != State::kPresent) return;
  if (tag.last_at_home < crossing && wasLastElsewhere(tag)) moveToLastZone(slot);
  if (tag.last_at_home < crossing) depart(slot, false);
}

void Zones::carry(const Epc& epc, PlaceId from, PlaceId to, Time crossing, bool inferred) {
  Slot slot = tags_.find(epc);
  PlaceId previous = PlaceId::kNowhere;
  if (slot != kNoSlot && tags_[slot].state != State::kGone) {
    ZoneTag& tag = tags_[slot];
    announce(tag);
    if (tag.home() == to) tag.state = State::kPlaced;
    // A zone that has read it since the crossing knows better, unless that is the zone it left.
    const bool read_since = tag.state == State::kPresent && tag.last_at_home >= crossing;
    if (tag.home() == to || tag.arrived > crossing || (read_since && tag.home() != from)) return;
    previous = tag.home();
    const Time left = tag.state == State::kPlaced ? crossing : std::min(tag.last_at_home, crossing);
    sink_.onMovement(Departure{epc, previous, to, tag.arrived, left, false, inferred});
    if (to == PlaceId::kNowhere) tags_.remove(slot);
  } else if (slot != kNoSlot && to != PlaceId::kNowhere) {
    --gone_count_;
  }
  if (to == PlaceId::kNowhere) return;
  if (slot == kNoSlot) slot = admit(epc);
  if (slot == kNoSlot) {
    unplaced_.add();
    return;
  }

  ZoneTag& tag = tags_[slot];
  tag = ZoneTag();
  tag.epc = epc;
  tag.arrived = tag.last_at_home = tag.last_read = crossing;
  tag.strengths = Strengths(to);
  tag.state = State::kPlaced;
  sink_.onMovement(Arrival{epc, to, previous, crossing, inferred});
}

}  // namespace edge::cleaning
