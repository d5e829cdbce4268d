#include "cleaning/state/arrears.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

Departure noStayOf(const Epc& epc) { return {epc, PlaceId::kNowhere}; }

/// How a stay ends when nothing more is learnt of it.
Departure endingOf(const Arrival& arrival) {
  return {arrival.epc, arrival.zone, PlaceId::kNowhere, arrival.end,
          arrival.end, true,         arrival.inferred};
}

bool isSameStep(const Movement& one, const Movement& other) {
  if (one.index() != other.index() || placeOf(one) != placeOf(other)) return false;
  const auto* pass = std::get_if<Pass>(&one);
  if (pass != nullptr && !pass->load_id.empty()) {
    return pass->load_id == std::get<Pass>(other).load_id;
  }
  return happenedAt(one) == happenedAt(other);
}

/// Adds `movement` to `due` if it can follow `stay`, which it brings up to date.
void settleStep(Movement movement, Departure& stay, std::vector<Movement>& due) {
  if (const auto* arrival = std::get_if<Arrival>(&movement)) {
    if (stay.zone == arrival->zone) return;
    if (stay.zone != PlaceId::kNowhere) due.emplace_back(stay);
    stay = endingOf(*arrival);
  } else if (auto* departure = std::get_if<Departure>(&movement)) {
    if (stay.zone == PlaceId::kNowhere) return;
    if (departure->zone != stay.zone) {
      // The reported stay was inferred, and stood in for the one that the zones had.
      departure->zone = stay.zone;
      departure->start = stay.start;
      departure->end = std::max(departure->end, stay.end);
      departure->inferred = true;
    }
    stay.zone = PlaceId::kNowhere;
  }
  due.push_back(std::move(movement));
}

void sortWithoutRepeats(std::vector<Epc>& epcs) {
  std::sort(epcs.begin(), epcs.end());
  epcs.erase(std::unique(epcs.begin(), epcs.end()), epcs.end());
}

}  // namespace

void Arrears::owe(Movement movement) {
  if (const auto* arrival = std::get_if<Arrival>(&movement)) {
    noteStay(noStayOf(arrival->epc));
  } else if (const auto* departure = std::get_if<Departure>(&movement)) {
    noteStay(*departure);
  }
  std::vector<Movement>& owed = accounts_[tagOf(movement)].owed;
  const auto place = std::ranges::upper_bound(owed, happenedAt(movement), {}, happenedAt);
  // Whatever their times say, a tag's arrivals and departures keep the order they were made in.
  owed.insert(std::holds_alternative<Pass>(movement) ? place : owed.end(), std::move(movement));
}

void Arrears::noteStay(const Departure& ending) {
  std::optional<Departure>& stay = accounts_[ending.epc].stay;
  if (!stay) stay = ending;
}

void Arrears::owe(Load load) {
  std::string id = load.id;
  open_loads_.emplace(std::move(id), std::move(load));
}

void Arrears::strikeOut(const Movement& reported, bool unheld) {
  const auto* pass = std::get_if<Pass>(&reported);
  const auto found = unheld && pass == nullptr ? accounts_.try_emplace(tagOf(reported)).first
                                               : accounts_.find(tagOf(reported));
  bool was_owed = false;
  if (found != accounts_.end()) {
    auto& [stay, owed] = found->second;
    // Each tag's movements leave in order, so those before this one have had their turn.
    const auto same = std::ranges::find_if(
        owed, [&](const Movement& movement) { return isSameStep(movement, reported); });
    was_owed = same != owed.end();
    if (was_owed) {
      owed.erase(owed.begin(), same + 1);
    } else {
      std::erase_if(owed, [&](const Movement& it) {
        // The time of a pass that was made up from its load is too rough to go by.
        return happenedAt(it) < happenedAt(reported) &&
               (pass == nullptr || !std::holds_alternative<Pass>(it));
      });
    }
    if (const auto* arrival = std::get_if<Arrival>(&reported)) {
      stay = endingOf(*arrival);
    } else if (pass == nullptr) {
      stay = noStayOf(found->first);
    }
  }
  if (pass != nullptr && !was_owed) addToLoad(*pass);
}

void Arrears::addToLoad(const Pass& pass) {
  if (pass.load_id.empty() || reported_loads_.contains(pass.load_id)) return;
  const auto [entry, is_new] = open_loads_.try_emplace(pass.load_id);
  Load& load = entry->second;
  if (is_new) load = Load::beginningWith(pass);
  load.add(pass, pass.confidence);
}

void Arrears::strikeOut(const Load& reported) {
  reported_loads_.insert(reported.id);
  Load known;
  if (auto entry = open_loads_.extract(reported.id)) known = std::move(entry.mapped());
  const auto owe_missing = [&](const std::vector<Epc>& all, std::vector<Epc>& told, bool inferred) {
    std::sort(told.begin(), told.end());
    for (const Epc& epc : all) {
      if (std::binary_search(told.begin(), told.end(), epc)) continue;
      owe(Pass{epc, reported.portal, reported.direction, reported.id, reported.confidence,
               reported.start, reported.end, true, inferred});
    }
  };
  // Their passes were being held back, and the crash may have come before they were let go.
  owe_missing(reported.epcs, known.epcs, false);
  owe_missing(reported.inferred_epcs, known.inferred_epcs, true);
}

std::optional<Arrears::Settlement> Arrears::takeTag(const PlaceNames& names) {
  if (accounts_.empty()) return std::nullopt;
  auto entry = accounts_.extract(accounts_.begin());
  Account& account = entry.mapped();
  Departure stay = account.stay.value_or(noStayOf(entry.key()));
  Settlement settlement;
  for (Movement& movement : account.owed) settleStep(std::move(movement), stay, settlement.due);
  if (names.isRetired(stay.zone)) settleStep(stay, stay, settlement.due);
  if (account.stay) {
    settlement.stay = Arrival{entry.key(), stay.zone, PlaceId::kNowhere, stay.start, stay.inferred};
  }
  return settlement;
}

std::vector<Load> Arrears::takeLoads() {
  std::vector<Load> loads;
  for (auto& [id, load] : std::exchange(open_loads_, {})) {
    load.partial = true;
    sortWithoutRepeats(load.epcs);
    sortWithoutRepeats(load.inferred_epcs);
    loads.push_back(std::move(load));
  }
  reported_loads_.clear();
  std::ranges::stable_sort(loads, {}, &Load::start);
  return loads;
}

void Arrears::save(ArchiveWriter& archive) const {
  archive(accounts_.size());
  for (const auto& [epc, account] : accounts_) {
    archive(epc, account.stay);
    saveMovements(archive, account.owed);
  }
  archive(open_loads_, reported_loads_);
}

void Arrears::restore(ArchiveReader& archive, const SavedSite& site) {
  for (std::size_t left = archive.count(); left > 0; --left) {
    auto& [stay, owed] = accounts_[archive.next<Epc>()];
    archive(stay);
    if (stay) {
      stay->zone = site.translate(stay->zone);
      stay->next = site.translate(stay->next);
    }
    owed = site.readMovements(archive);
  }
  archive(open_loads_, reported_loads_);
  for (auto& [id, load] : open_loads_) load.portal = site.translate(load.portal);
}

}  // namespace edge::cleaning
