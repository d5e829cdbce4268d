#include "cleaning/portals/paused_visits.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

/// A pass or a sighting that is older than this has no bearing on the tag's next.
constexpr Duration kBearingOfRecall = 1min;
constexpr std::size_t kLeastWorthTidying = 1024;

}  // namespace

void PausedVisits::save(ArchiveWriter& archive, const Visit& visit, Time now) {
  archive(visit, now);
}

void PausedVisits::save(ArchiveWriter& archive) const {
  for (const auto& [epc, paused] : paused_) archive(paused);
}

void PausedVisits::restore(ArchiveReader& archive, bool wired_the_same) {
  while (!archive.atEnd()) {
    auto paused = archive.next<Paused>();
    if (!wired_the_same) paused.visit.forgetSignal();
    paused_.emplace(Epc(paused.visit.epc), std::move(paused));
  }
}

PausedVisits::Paused& PausedVisits::entryFor(const Epc& epc, Time now) {
  if (paused_.size() >= tidy_at_size_) {
    std::erase_if(paused_, [&](const auto& entry) {
      return !entry.second.visit.wasHeard() && now - entry.second.at > kBearingOfRecall;
    });
    tidy_at_size_ = 2 * paused_.size() + kLeastWorthTidying;
  }
  Paused& paused = paused_[epc];
  paused.visit.epc = epc;
  // It has moved since the snapshot.
  paused.visit.forgetSignal();
  paused.at = now;
  return paused;
}

void PausedVisits::recallSighting(const Epc& epc, Time now) {
  entryFor(epc, now).visit.sighted = true;
}

void PausedVisits::recall(const Pass& pass, Time now) {
  entryFor(pass.epc, now).visit.recall(pass);
}

void PausedVisits::resume(Visit& fresh, Time time, Time listening_since) {
  expire(time - listening_since);
  if (auto entry = paused_.extract(fresh.epc)) {
    fresh.resume(std::move(entry.mapped().visit), entry.mapped().at, listening_since, time);
  }
}

void PausedVisits::expire(Duration listened) {
  if (listened > Visit::kParkedMemory) paused_.clear();
}

}  // namespace edge::cleaning
