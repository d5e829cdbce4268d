#include "tests/rules/reference/matcher.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace edge::reference {
namespace {

using Form = Node::Form;

constexpr int kNotYet = std::numeric_limits<int>::max();

Slot slotOf(const Tuple& single) {
  return std::ranges::find_if(single, [](const Row* row) { return row; }) - single.begin();
}

const Row& eventOf(const Tuple& single) { return *single[slotOf(single)]; }

unsigned stepsIn(const Node& node) {
  unsigned steps = node.parts.empty() ? 1U << node.slot : 0;
  for (const Node& part : node.parts) steps |= stepsIn(part);
  return steps;
}

int countOf(Slot step, std::span<const Tuple> taken) {
  int count = 0;
  for (const Tuple& single : taken) count += single[step] != nullptr ? 1 : 0;
  return count;
}

/// Null when the node has taken nothing.
const Row* firstIn(const Node& node, std::span<const Tuple> taken) {
  const unsigned steps = stepsIn(node);
  for (const Tuple& single : taken) {
    if ((steps >> slotOf(single) & 1) != 0) return &eventOf(single);
  }
  return nullptr;
}

bool isComplete(const Node& node, std::span<const Tuple> taken) {
  if (node.form == Form::kNot) return true;
  if (node.form == Form::kStep) return countOf(node.slot, taken) >= node.least;
  const auto complete = [&](const Node& part) { return isComplete(part, taken); };
  return node.form == Form::kOr ? std::ranges::any_of(node.parts, complete)
                                : std::ranges::all_of(node.parts, complete);
}

/// The serial of the event that made `node` complete.
int completedAt(const Node& node, std::span<const Tuple> taken) {
  std::size_t count = 1;
  while (!isComplete(node, taken.first(count))) ++count;
  return eventOf(taken[count - 1]).serial;
}

/// Adds the steps that could take the next event.
void addOpenSteps(const Node& node, const Taken& taken, std::vector<const Node*>& open) {
  if (node.form == Form::kStep && countOf(node.slot, taken) < node.most) open.push_back(&node);
  const Node* current = nullptr;
  for (const Node& part : node.parts) {
    if (firstIn(part, taken) != nullptr) current = &part;
  }
  for (const Node& part : node.parts) {
    if (node.form == Form::kOr && current != nullptr && &part != current) continue;
    if (node.form == Form::kSeq && current != nullptr && &part < current) continue;
    addOpenSteps(part, taken, open);
    if (node.form == Form::kSeq && !isComplete(part, taken)) return;
  }
}

Slot lastOf(unsigned steps) { return std::bit_width(steps) - 1; }

}  // namespace

Tuple latestOf(const Taken& taken) {
  Tuple latest{};
  for (const Tuple& single : taken) latest[slotOf(single)] = &eventOf(single);
  return latest;
}

Matcher::Matcher(const Pattern& pattern, const Terms& where, std::optional<Term> having,
                 const Past& past)
    : pattern_(pattern), past_(past) {
  noteSteps(pattern.root);
  if (having) match_terms_.push_back(*having);
  for (const Term& term : where) {
    const bool names_field = (term.named >> lastOf(term.named | term.aggregated) & 1) != 0;
    (names_field ? step_terms_ : match_terms_).push_back(term);
  }
}

void Matcher::noteSteps(const Node& node) {
  if (node.parts.empty()) streams_.insert(node.stream);
  if (node.form == Form::kNot) negated_ |= 1U << node.slot;
  for (const Node& part : node.parts) {
    noteSteps(part);
    for (Slot slot = 0; slot < kSlots && node.form == Form::kAnd; ++slot) {
      if ((stepsIn(part) >> slot & 1) != 0) parallel_[slot] |= stepsIn(node) & ~stepsIn(part);
    }
  }
}

bool Matcher::comesAfter(Slot step, Slot other, const Taken& taken) const {
  return (parallel_[step] >> other & 1) != 0 ? countOf(other, taken) > 0 : other <= step;
}

bool Matcher::fits(const Node& step, const Row& event, const Taken& taken) const {
  if (event.stream != step.stream || consumed_.contains(&event)) return false;
  Taken longer = taken;
  longer.push_back(with({}, step.slot, &event));
  const Scope scope{&past_, latestOf(longer), longer};
  for (const Term& term : step_terms_) {
    const unsigned steps = term.named | term.aggregated;
    bool applies = (steps >> step.slot & 1) != 0 && (steps & negated_) == 0;
    for (Slot other = 0; other < kSlots; ++other) {
      if ((steps >> other & 1) != 0 && !comesAfter(step.slot, other, taken)) applies = false;
    }
    if ((term.aggregated >> step.slot & 1) != 0 && countOf(step.slot, taken) == 0) applies = false;
    if (applies && !term.holds(scope)) return false;
  }
  return true;
}

std::vector<const Node*> Matcher::stepsFor(const Row& event, const Taken& taken) const {
  std::vector<const Node*> steps;
  addOpenSteps(pattern_.root, taken, steps);
  std::erase_if(steps, [&](const Node* step) { return !fits(*step, event, taken); });
  if (steps.empty() || pattern_.match == Pattern::Match::kAny) return steps;
  const auto needy =
      std::ranges::find_if(steps, [&](const Node* step) { return !isComplete(*step, taken); });
  return {needy != steps.end() ? *needy : steps.front()};
}

/// `until` is the serial of the first event taken after `node`.
void Matcher::addBans(const Node& node, const Taken& taken, int until,
                      std::vector<Ban>& bans) const {
  const Row* first = firstIn(node, taken);
  if (first == nullptr) return;
  const Node* previous = nullptr;
  for (const Node& part : node.parts) {
    int next = until;
    for (const Node& later : node.parts) {
      const Row* begins = firstIn(later, taken);
      if (node.form == Form::kSeq && &later > &part && begins)
        next = std::min(next, begins->serial);
    }
    if (part.form != Form::kNot) {
      addBans(part, taken, next, bans);
      previous = &part;
    } else if (node.form == Form::kSeq && previous != nullptr) {
      bans.push_back({&part, completedAt(*previous, taken), next});
    } else {
      bans.push_back({&part, 0, next, first->time - pattern_.within});
    }
  }
}

std::vector<Matcher::Ban> Matcher::bansOf(const Taken& taken) const {
  std::vector<Ban> bans;
  if (negated_ != 0) addBans(pattern_.root, taken, kNotYet, bans);
  return bans;
}

bool Matcher::isBroken(const Ban& ban, const Attempt& attempt) const {
  const Slot slot = ban.step->slot;
  return std::ranges::any_of(events_, [&](const Row* event) {
    if (event->serial <= ban.after || event->serial >= ban.before || event->time <= ban.since ||
        event->stream != ban.step->stream || keyOf(*event) != attempt.key) {
      return false;
    }
    for (const Tuple& single : attempt.taken) {
      if (&eventOf(single) == event) return false;
    }
    const Scope scope{&past_, with(latestOf(attempt.taken), slot, event), attempt.taken};
    return std::ranges::all_of(step_terms_, [&](const Term& term) {
      return (term.named >> slot & 1) == 0 || term.holds(scope);
    });
  });
}

bool Matcher::isOver(const Attempt& attempt) const {
  if (!isComplete(pattern_.root, attempt.taken)) return attempt.stopped;
  std::vector<const Node*> open;
  if (!attempt.stopped) addOpenSteps(pattern_.root, attempt.taken, open);
  return open.empty() && std::ranges::none_of(bansOf(attempt.taken),
                                              [](const Ban& ban) { return ban.before == kNotYet; });
}

bool Matcher::holdsConsumed(const Attempt& attempt) const {
  return std::ranges::any_of(
      attempt.taken, [&](const Tuple& single) { return consumed_.contains(&eventOf(single)); });
}

void Matcher::conclude(const Attempt& attempt, std::vector<Taken>& matches) {
  if (!isComplete(pattern_.root, attempt.taken) || holdsConsumed(attempt)) return;
  for (const Ban& ban : bansOf(attempt.taken)) {
    if (isBroken(ban, attempt)) return;
  }
  if (!allHold(match_terms_, {&past_, latestOf(attempt.taken), attempt.taken})) return;
  matches.push_back(attempt.taken);
  if (!pattern_.consume) return;
  for (const Tuple& single : attempt.taken) consumed_.insert(&eventOf(single));
}

void Matcher::keepOrConclude(const Attempt& attempt, std::vector<Taken>& matches) {
  if (isOver(attempt)) {
    conclude(attempt, matches);
  } else {
    attempts_.push_back(attempt);
  }
}

void Matcher::offer(Attempt attempt, const Row& event, std::vector<Taken>& matches) {
  const auto steps = attempt.stopped ? std::vector<const Node*>() : stepsFor(event, attempt.taken);
  for (const Node* step : steps) {
    Attempt longer = attempt;
    longer.taken.push_back(with({}, step->slot, &event));
    keepOrConclude(longer, matches);
  }
  if (attempt.taken.empty() || (!steps.empty() && pattern_.match != Pattern::Match::kAny)) return;
  attempt.stopped = pattern_.match == Pattern::Match::kStrict;
  keepOrConclude(attempt, matches);
}

Values Matcher::keyOf(const Row& event) const {
  Values key;
  for (const Column column : pattern_.by) key.push_back(event.fields[column]);
  return key;
}

std::vector<Taken> Matcher::onEvent(const Row& event) {
  const Values key = keyOf(event);
  if (!streams_.contains(event.stream) || std::ranges::count(key, Value()) > 0) return {};
  events_.push_back(&event);
  std::vector<Taken> matches;
  for (const Attempt& attempt : std::exchange(attempts_, {})) {
    if (attempt.key == key) {
      offer(attempt, event, matches);
    } else {
      attempts_.push_back(attempt);
    }
  }
  offer({key, event.time + pattern_.within}, event, matches);
  return matches;
}

std::vector<Taken> Matcher::onSecond() {
  std::vector<Taken> matches;
  const auto is_due = [&](const Attempt& attempt) { return attempt.deadline <= past_.now; };
  for (const Attempt& attempt : attempts_) {
    if (is_due(attempt)) conclude(attempt, matches);
  }
  std::erase_if(attempts_, is_due);
  return matches;
}

}  // namespace edge::reference
