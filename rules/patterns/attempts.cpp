#include "rules/patterns/attempts.h"

namespace edge::rules {

Attempts::Attempts(const plan::Pattern& pattern, Budget& budget)
    : pattern_(pattern), attempts_(budget), trails_(budget) {
  while (lanes_.size() < pattern.states.size()) {
    lanes_.push_back(std::make_unique<KeyMap<Lane>>(budget, pattern.steps[0].key.size()));
  }
}

void Attempts::clear() {
  while (Attempt* attempt = oldest()) close(*attempt);
}

Attempt& Attempts::open(const Trail& first, const Key& key, Time deadline) {
  Attempt& attempt = attempts_.copy();
  attempt.deadline = deadline;
  attempt.root = attempt.number = ++made_;
  by_deadline_.pushBack(attempt);
  enter(attempt, first, key);
  return attempt;
}

void Attempts::advance(Attempt& attempt, const Trail& next, const Key& key) {
  leaveLane(attempt);
  enter(attempt, next, key);
}

void Attempts::fork(Attempt& attempt, const Trail& next, const Key& key) {
  Attempt& twin = attempts_.copy();
  twin.deadline = attempt.deadline;
  twin.root = attempt.root;
  twin.number = ++made_;
  by_deadline_.insertAfter(attempt, twin);
  ++attempt.last->owners;
  enter(twin, next, key);
}

void Attempts::close(Attempt& attempt) {
  leaveLane(attempt);
  by_deadline_.remove(attempt);
  for (Trail* link = attempt.last; link != nullptr && --link->owners == 0;) {
    release(*link->held);
    trails_.free(*std::exchange(link, link->previous));
  }
  attempts_.free(attempt);
}

void Attempts::enter(Attempt& attempt, const Trail& link, const Key& key) {
  attempt.last = &(trails_.copy() = link);
  attempt.last->owners = 1;
  ++link.held->owners;
  attempt.lane = &lanesOf(attempt).findOrInsert(key);
  attempt.lane->attempts.pushBack(attempt);
}

void Attempts::leaveLane(Attempt& attempt) {
  attempt.lane->attempts.remove(attempt);
  if (attempt.lane->attempts.empty()) lanesOf(attempt).erase(*attempt.lane);
}

}  // namespace edge::rules
