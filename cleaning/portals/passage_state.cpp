// The part of Passage that carries it over a restart.

#include "cleaning/portals/passage.h"

namespace edge::cleaning {

void Passage::save(ArchiveWriter& archive) const {
  archive(levels_, trigger_);
  for (Slot slot = 0; slot < visits_.slotCount(); ++slot) {
    const Visit& visit = visits_[slot];
    if (!visit.epc.empty()) PausedVisits::save(archive, visit, context_.timers.now());
  }
  paused_.save(archive);
}

void Passage::restore(ArchiveReader& archive, bool wired_the_same) {
  Levels levels(spec_.hasDirection());
  Trigger trigger;
  archive(levels, trigger);
  if (wired_the_same) {
    levels_ = std::move(levels);
    trigger_ = std::move(trigger);
    trigger_.interrupt(context_.timers.now());
  }
  paused_.restore(archive, wired_the_same);
}

void Passage::recallSighting(const Epc& epc, Time /*start*/) {
  paused_.recallSighting(epc, context_.timers.now());
}

void Passage::recall(const Pass& pass) { paused_.recall(pass, context_.timers.now()); }

void Passage::resumeVisit(Slot slot, Time time) {
  paused_.resume(visits_[slot], time, listeningSince());
  // It may rest on, with no verdict to start its upkeep.
  if (visits_[slot].wasHeard()) keepUpLater(slot, time);
}

}  // namespace edge::cleaning
