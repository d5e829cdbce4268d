#include "cleaning/output/sequencer.h"

#include <algorithm>

#include "cleaning/state/saved_site.h"

namespace edge::cleaning {

void Sequencer::onMovement(Movement movement) {
  const Time happened = happenedAt(movement);
  if (happened < undecided_since_(tagOf(movement)) && !held_.contains(tagOf(movement))) {
    next_.onMovement(std::move(movement));
    return;
  }
  std::vector<Movement>& held = held_[tagOf(movement)];
  held.insert(std::ranges::upper_bound(held, happened, {}, happenedAt), std::move(movement));
}

void Sequencer::release(const Epc& epc) {
  const auto found = held_.find(epc);
  if (found == held_.end()) return;
  std::vector<Movement>& held = found->second;
  const auto first_kept = std::ranges::lower_bound(held, undecided_since_(epc), {}, happenedAt);
  std::vector<Movement> due(std::move_iterator(held.begin()), std::move_iterator(first_kept));
  held.erase(held.begin(), first_kept);
  if (held.empty()) held_.erase(found);
  for (Movement& movement : due) next_.onMovement(std::move(movement));
}

void Sequencer::save(ArchiveWriter& archive) const {
  std::vector<Movement> all;
  for (const auto& [epc, held] : held_) all.insert(all.end(), held.begin(), held.end());
  saveMovements(archive, all);
}

}  // namespace edge::cleaning
