// The part of Bench that carries it over a restart.

#include <algorithm>

#include "cleaning/portals/bench.h"

namespace edge::cleaning {

void Bench::save(ArchiveWriter& archive) const {
  for (Slot slot = 0; slot < items_.slotCount(); ++slot) {
    if (!items_[slot].epc.empty()) archive(items_[slot]);
  }
}

void Bench::restore(ArchiveReader& archive, bool /*wired_the_same*/) {
  while (!archive.atEnd()) {
    auto item = archive.next<Item>();
    const Slot slot = items_.add(item.epc);
    items_[slot] = std::move(item);
  }
}

Bench::Item& Bench::recallItem(const Epc& epc, Time first_read) {
  Slot slot = items_.find(epc);
  if (slot == kNoSlot) {
    if (items_.size() >= context_.most_tags) makeRoom();
    slot = items_.add(epc);
  }
  items_[slot] = {epc, first_read, first_read};
  items_[slot].reads = 1;
  return items_[slot];
}

void Bench::recallSighting(const Epc& epc, Time start) {
  recallItem(epc, start).in_open_load = true;
}

void Bench::recall(const Pass& pass) {
  // One that was not read is not lying here.
  if (pass.inferred) return;
  const Slot slot = items_.find(pass.epc);
  // A pass that was held back may follow the sighting of the tag's next visit.
  if (slot == kNoSlot || items_[slot].first_read <= pass.end) recallItem(pass.epc, pass.start);
}

void Bench::resume() {
  for (Slot slot = 0; slot < items_.slotCount(); ++slot) {
    Item& item = items_[slot];
    if (item.epc.empty()) continue;
    item.timer_due = context_.timers.now() + kTakenAwayAfter;
    context_.timers.set({item.timer_due, spec_.place, slot});
    if (!item.in_open_load) continue;
    open_load_.push_back(slot);
    last_newcomer_ = std::max(last_newcomer_, item.first_read);
  }
  std::ranges::stable_sort(open_load_, {}, [&](Slot slot) { return items_[slot].first_read; });
}

}  // namespace edge::cleaning
