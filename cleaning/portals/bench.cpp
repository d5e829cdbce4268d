#include "cleaning/portals/bench.h"

#include <algorithm>

#include "cleaning/portals/verdict.h"
#include "cleaning/power.h"

namespace edge::cleaning {
namespace {

/// So many tags are no carton: a stream of them with no pause is cut into partial loads.
constexpr std::size_t kLargestBenchLoad = 10'000;

/// Every read of a tag on the bench halves the doubt that it is a stray.
double confidenceAfter(std::uint32_t reads) { return 1 - 1.0 / (2U << std::min(reads, 9U)); }

}  // namespace

Bench::Bench(const PortalSpec& spec, const Context& context)
    : spec_(spec),
      context_(context),
      evicted_(context.counters["cleaning.dropped.tag_seen_once"]) {}

Intake Bench::onRead(const Read& read, const AntennaRole& role) {
  Slot slot = items_.find(read.epc);
  const bool is_new = slot == kNoSlot;
  if (is_new) {
    if (open_load_.size() == kLargestBenchLoad) close(true);
    if (items_.size() >= context_.most_tags && !makeRoom()) return Intake::kRefused;
    slot = items_.add(read.epc);
    items_[slot] = {read.epc, read.time, read.time, read.time + kTakenAwayAfter};
    items_[slot].in_open_load = true;
    context_.timers.set({items_[slot].timer_due, spec_.place, slot});
    open_load_.push_back(slot);
    last_newcomer_ = std::max(last_newcomer_, read.time);
    if (close_due_ == kNever) {
      close_due_ = last_newcomer_ + *spec_.close_after;
      context_.timers.set({close_due_, spec_.place});
    }
    context_.emitter.emitSighting(read.epc, spec_.place, read.time, read.time);
  }

  Item& item = items_[slot];
  item.last_read = std::max(item.last_read, read.time);
  item.reads += item.in_open_load || item.seenOnce() ? 1 : 0;
  if (item.in_open_load) {
    item.has_strength |= read.centi_dbm.has_value();
    item.trace.add(read.time, role, centiDbmOf(read));
  }
  return is_new ? Intake::kNew : Intake::kRepeat;
}

bool Bench::makeRoom() {
  const Slot oldest = items_.oldestSeenOnce();
  if (oldest == kNoSlot || items_[oldest].in_open_load) return false;
  items_.removeOldestSeenOnce();
  evicted_.add();
  return true;
}

void Bench::onTimer(const Timer& timer) {
  if (timer.slot != kNoSlot) {
    onItemTimer(timer);
  } else if (timer.due == close_due_) {
    close_due_ = last_newcomer_ + *spec_.close_after;
    if (close_due_ > timer.due) {
      context_.timers.set({close_due_, spec_.place});
    } else {
      close(false);
    }
  }
}

void Bench::onItemTimer(const Timer& timer) {
  Item& item = items_[timer.slot];
  if (item.epc.empty() || item.timer_due != timer.due) return;
  const Listening& listening = context_.listening;
  const bool unheard = listening.downAntennas(spec_.place) != 0 && !listening.hasEnded();
  const Time since = item.in_open_load || unheard
                         ? context_.timers.now()
                         : std::max(item.last_read, listening.resumedAt(spec_.place));
  item.timer_due = since + kTakenAwayAfter;
  if (item.timer_due > timer.due) {
    context_.timers.set({item.timer_due, spec_.place, timer.slot});
  } else {
    items_.remove(timer.slot);
  }
}

void Bench::close(bool partial) {
  close_due_ = kNever;
  if (open_load_.empty()) return;
  const Listening& listening = context_.listening;
  Load load{.id = context_.emitter.newLoadId(), .portal = spec_.place, .confidence = 1};
  load.start = items_[open_load_.front()].first_read;
  load.end = last_newcomer_;
  load.partial = partial || wasInterrupted(context_, spec_.place, load.start - *spec_.close_after);
  load.uncertain = listening.hasEnded();
  for (const Slot slot : std::exchange(open_load_, {})) {
    Item& item = items_[slot];
    load.epcs.push_back(item.epc);
    load.confidence *= confidenceAfter(item.reads);
    report(item, load);
  }
  std::sort(load.epcs.begin(), load.epcs.end());
  context_.listener.onLoad(std::move(load));
}

void Bench::report(Item& item, const Load& load) {
  if (context_.emitter.wantsEvidence()) {
    context_.emitter.emit(Evidence{item.epc, spec_.place, nameOf(Verdict::kPass), load.id,
                                   item.reads, item.first_read, item.last_read,
                                   item.trace.outline(kLongAgo, item.has_strength, false)});
  }
  item.trace = {};
  context_.listener.onPass({item.epc, spec_.place, Direction::kNone, load.id,
                            confidenceAfter(item.reads), item.first_read, item.first_read,
                            load.uncertain});
  item.in_open_load = false;
  context_.listener.onDecided(item.epc);
}

Time Bench::undecidedSince(const Epc& epc) const {
  const Slot slot = open_load_.empty() ? kNoSlot : items_.find(epc);
  return slot != kNoSlot && items_[slot].in_open_load ? items_[slot].first_read : kNever;
}

}  // namespace edge::cleaning
