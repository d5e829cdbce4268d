#include "cleaning/stages.h"

#include <fmt/core.h>

#include <algorithm>

namespace edge::cleaning {
namespace {

/// How many reads ahead a row is prefetched, and twice as far ahead its index entry.
constexpr std::size_t kPrefetchDistance = 8;
/// A table smaller than this stays in the cache.
constexpr std::uint32_t kPrefetchFromTags = 2048;
constexpr std::size_t kMostUnassignedTold = 8;

}  // namespace

Cleaner::Stages::Stages(const Setting& site, Context context)
    : context_(std::move(context)),
      layout_(site, context_.readers),
      names_(layout_),
      listening_(layout_, context_.readers),
      timers_(listening_, context_.readers.size(), *this),
      emitter_(names_, timers_, context_.sink, context_.run_id),
      sequencer_(
          [this](const Epc& epc) {
            return std::min(portals_.undecidedSince(epc), repair_.undecidedSince(epc));
          },
          *this),
      zones_(layout_, listening_, timers_, sequencer_, context_.counters),
      portals_(layout_, {listening_, timers_, emitter_, *this, context_.counters,
                         layout_.limits().portal_tags}),
      filters_(site, layout_, context_.counters),
      ghosts_(timers_, *this, context_.counters),
      recovery_({layout_, names_, zones_, portals_, repair_, *this, emitter_}),
      repair_(site,
              {layout_, listening_, timers_, filters_, zones_, portals_, context_.counters,
               readRepairLimits(site["repair"])},
              sequencer_, recovery_),
      sensors_(site, layout_, timers_, emitter_, context_.counters),
      drops_ghosts_(!site["filters"]["ghosts"] || site["filters"]["ghosts"].boolean()),
      repeats_(context_.counters, "cleaning.repeats"),
      duplicates_(context_.counters, "cleaning.dropped.duplicate"),
      refused_(context_.counters, "cleaning.dropped.too_many_tags"),
      unassigned_(context_.counters, "cleaning.dropped.unassigned_antenna") {}

void Cleaner::Stages::meetDeadlines(Time time) {
  if (!started_) {
    started_ = true;
    if (recovery_.isUnderWay()) resume(time);
    timers_.advanceTo(time);
    sensors_.start(timers_.now());
  }
  // One at a time, because meeting one may set another.
  for (Time due = nextDeadline(); due <= time && due != kNever; due = nextDeadline()) {
    timers_.advanceTo(due);
    if (ghosts_.nextDeadline() <= due) {
      ghosts_.onDeadline();
    } else if (repair_.nextDeadline() <= due) {
      repair_.onDeadline();
    } else if (sensors_.nextDeadline() <= due) {
      sensors_.onDeadline();
    }
  }
}

void Cleaner::Stages::onReads(std::span<const Read> reads) {
  const TagTable<ZoneTag>& tags = zones_.tags();
  const bool prefetching = tags.size() >= kPrefetchFromTags;
  for (std::size_t at = 0; at < reads.size(); ++at) {
    if (prefetching && at + 2 * kPrefetchDistance < reads.size()) {
      tags.prefetchEntry(reads[at + 2 * kPrefetchDistance].epc);
      tags.prefetchRow(reads[at + kPrefetchDistance].epc);
      ghosts_.prefetch(reads[at + kPrefetchDistance].epc);
    }
    onRead(reads[at]);
  }
  publishCounts();
}

void Cleaner::Stages::publishCounts() {
  filters_.publishCounts();
  for (Tally* tally : {&repeats_, &duplicates_, &refused_, &unassigned_}) tally->publish();
}

void Cleaner::Stages::onRead(const Read& read) {
  advanceTo(read.time);
  AntennaRole role = layout_.roleOf(read.reader, read.antenna);
  if (role.zone == PlaceId::kNowhere && role.portal == PlaceId::kNowhere) {
    onUnassigned(read);
    return;
  }
  listening_.noteRead(read.reader, read.time);
  timers_.onProgress(read.reader);

  if (!filters_.isEmpty() && !filters_.narrow(read, role)) return;
  if (drops_ghosts_ && !ghosts_.admit(read, role)) return;
  deliver(read, role);
}

void Cleaner::Stages::deliver(const Read& read, const AntennaRole& role) {
  if (!repair_.admit(read, role)) return;
  // The portal goes first, so that what the zone concludes from this read waits for its verdict.
  Intake intake = Intake::kRepeat;
  if (role.portal != PlaceId::kNowhere) intake = portals_[role.portal].onRead(read, role);
  if (role.zone != PlaceId::kNowhere) intake = zones_.onRead(read, role);
  count(intake);
}

bool Cleaner::Stages::isKnown(const Epc& epc) {
  return zones_.tags().find(epc) != kNoSlot || repair_.isPacked(epc);
}

void Cleaner::Stages::onCleared(const Read& read, const AntennaRole& role) {
  deliver(read, role);
  publishCounts();
}

void Cleaner::Stages::count(Intake intake) {
  if (intake == Intake::kRepeat) {
    repeats_.add();
  } else if (intake == Intake::kDuplicate) {
    duplicates_.add();
  } else if (intake == Intake::kRefused) {
    refused_.add();
    if (std::exchange(cap_told_, true) || !context_.problems) return;
    context_.problems("new tags are being ignored: see max_tags and max_portal_tags in [cleaning]");
  }
}

void Cleaner::Stages::onUnassigned(const Read& read) {
  // A site with no places has rules on raw reads, and loses nothing here.
  if (layout_.places().empty()) return;
  unassigned_.add();
  if (unassigned_told_.size() == kMostUnassignedTold || !context_.problems) return;
  if (!unassigned_told_.insert({read.reader, read.antenna}).second) return;
  const std::string port = fmt::format("{}:{}", context_.readers[read.reader], read.antenna);
  context_.problems(fmt::format("antenna {} reads tags, but is in no zone or portal", quote(port)));
}

void Cleaner::Stages::onReading(const Reading& reading) {
  advanceTo(reading.time);
  sensors_.onReading(reading);
}

void Cleaner::Stages::onHealth(const Health& health) {
  advanceTo(health.time);
  sensors_.onHealth(health);
  const std::vector<PlaceId> changed = listening_.onHealth(health);
  if (changed.empty()) return;
  for (const PlaceId place : changed) {
    if (!layout_.isZone(place) && listening_.isBlind(place)) portals_[place].flush();
  }
  if (health.state != Health::kDown) zones_.onResumed();
  timers_.onProgressOfAll();
}

void Cleaner::Stages::onClock(const ClockChange& change) {
  // The time up to a start was not listened to, so that is noted before the time passes.
  if (change.what == ClockChange::What::kStart && !recovery_.isUnderWay()) {
    flush();
    listening_.setStopped(false, change.time);
    sensors_.start(change.time);
  }
  advanceTo(change.time);
  if (change.what == ClockChange::What::kStart) zones_.onResumed();
  if (change.what == ClockChange::What::kStop) {
    flush();
    listening_.setStopped(true, change.time);
    timers_.onProgressOfAll();
  }
}

void Cleaner::Stages::endOfInput() {
  sensors_.stop();
  listening_.endInput();
  timers_.onProgressOfAll();
}

void Cleaner::Stages::flush() {
  if (recovery_.isUnderWay()) return;
  sensors_.stop();
  ghosts_.flush();
  zones_.flush();
  portals_.flush();
  repair_.flush();
}

void Cleaner::Stages::onTimer(const Timer& timer) {
  if (layout_.isZone(timer.place)) {
    zones_.onTimer(timer);
  } else {
    portals_[timer.place].onTimer(timer);
  }
}

void Cleaner::Stages::prefetch(const Timer& timer) {
  if (layout_.isZone(timer.place)) zones_.tags().prefetchRow(timer.slot);
}

void Cleaner::Stages::onPass(Pass pass) {
  repair_.notePass(pass);
  move(std::move(pass));
}

void Cleaner::Stages::move(Pass pass) {
  const PortalSpec& portal = layout_.portal(pass.portal);
  const Pass passed = pass;
  // The sequencer holds all of these until the portal says that it has decided.
  const bool carries = portal.carries(pass.direction);
  if (!carries) zones_.endStayBefore(pass.epc, pass.end);
  sequencer_.onMovement(std::move(pass));
  if (!carries) return;
  zones_.carry(passed.epc, portal.zoneBefore(passed.direction), portal.zoneAfter(passed.direction),
               passed.end, passed.inferred);
}

void Cleaner::Stages::onLoad(Load load) {
  LoadRepair::Result repaired = repair_.complete(load);
  for (Pass& pass : repaired.inferred) move(std::move(pass));
  for (const Epc& epc : repaired.decided) sequencer_.release(epc);
  emitter_.emit(load);
}

}  // namespace edge::cleaning
