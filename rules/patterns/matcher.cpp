#include "rules/patterns/matcher.h"

#include <algorithm>
#include <bit>

namespace edge::rules {
namespace {

bool isFinal(const plan::PatternState& state) {
  return state.complete && state.open == 0 && state.guards == 0;
}

plan::Progress progressOf(const Repeat& repeat, std::uint32_t count) {
  if (count < repeat.least) return plan::Progress::kShort;
  return count < repeat.most ? plan::Progress::kEnough : plan::Progress::kFull;
}

Slot lowestOf(Slots slots) { return static_cast<Slot>(std::countr_zero(slots)); }

}  // namespace

Matcher::Matcher(const plan::Select& select, Frame& frame, RuleStatus& rule, Stage& next)
    : select_(select),
      pattern_(*select.pattern),
      frame_(frame),
      rule_(rule),
      next_(next),
      budget_(rule.newBudget()),
      timer_(rule.newTimer([this] { expire(); })),
      judge_(select, frame, rule),
      attempts_(pattern_, budget_) {
  for (const plan::Step& step : pattern_.steps) {
    if (step.negated && !step.deferred) eager_ |= only(step.slot);
    if (std::ranges::count(inputs_, select.sources[step.slot].stream, &Input::stream) > 0) continue;
    inputs_.push_back(std::make_unique<Input>(*this, step));
  }
  for (std::size_t number = 1; number < pattern_.states.size(); ++number) {
    const plan::PatternState& state = pattern_.states[number];
    if (!isFinal(state)) waiting_.push_back({number, state.open | (state.guards & eager_)});
  }
  for (const plan::Fold& fold : select.folds) {
    frame.nested[fold.position] =
        folds_.emplace_back(std::make_unique<StepFold>(fold, judge_.shown(), rule)).get();
  }
}

void Matcher::offer(Input& input, const Event& event, Slots fitting) {
  Offer offer{input,
              Key(pick(event.fields, input.key_columns_, input.key_)),
              fitting,
              {event, nullptr, ++events_},
              nullptr};
  if (offer.key.hasNull()) return;
  offer.held = &offer.passing;
  gatherAttempts(offer);
  for (Attempt* attempt : gathered_) {
    if (!rule_.mayTryRow(select_.sources[plan::kFirstSlot].where)) break;
    offerTo(*attempt, offer);
  }
  tryMoves(nullptr, offer);
  for (Slots slots = fitting & judge_.remembered(); slots != 0; slots &= slots - 1) {
    judge_.remember(lowestOf(slots), event, events_);
  }
  if (offer.held != &offer.passing) Attempts::release(*offer.held);
  while (budget_.exceeded()) {
    attempts_.close(*attempts_.oldest());
    rule_.noteDropped(pattern_.within);
  }
}

void Matcher::gatherAttempts(const Offer& offer) {
  gathered_.clear();
  const bool is_strict = pattern_.selection == Selection::kStrict;
  for (const auto& [state, listens] : waiting_) {
    if ((listens & offer.fitting) == 0 && !(is_strict && pattern_.states[state].open != 0))
      continue;
    if (const Lane* lane = attempts_.find(state, offer.key)) {
      for (Attempt& attempt : lane->attempts) gathered_.push_back(&attempt);
    }
  }
  const auto age = [](const Attempt* attempt) { return std::pair(attempt->root, attempt->number); };
  if (gathered_.size() > 1 && !std::ranges::is_sorted(gathered_, {}, age)) {
    std::ranges::sort(gathered_, {}, age);
  }
}

void Matcher::offerTo(Attempt& attempt, Offer& offer) {
  if (!attempt.stopped && tryMoves(&attempt, offer)) return;
  const plan::PatternState& state = *attempt.last->state;
  for (Slots slots = state.guards & eager_ & offer.fitting; slots != 0; slots &= slots - 1) {
    if (judge_.forbids(lowestOf(slots), offer.passing.event, *attempt.last)) {
      return attempts_.close(attempt);
    }
  }
  if (pattern_.selection == Selection::kStrict && state.open != 0) stop(attempt);
}

bool Matcher::tryMoves(Attempt* attempt, Offer& offer) {
  Trail* last = attempt != nullptr ? attempt->last : nullptr;
  const plan::PatternState& state = last != nullptr ? *last->state : pattern_.states[0];
  if ((state.open & offer.fitting) == 0 || offer.held->consumed) return false;
  for (const plan::PatternState::Move& move : state.moves) {
    if (!within(only(move.slot), offer.fitting)) continue;
    Trail link = Trail::after(last, move.slot, *offer.held);
    if (!judge_.fits(link, state.started)) continue;
    const Repeat& repeat = pattern_.steps[move.slot - plan::kFirstSlot].repeat;
    link.state = &pattern_.states[move.to[indexOf(progressOf(repeat, link.count))]];
    take(attempt, link, offer);
    if (pattern_.selection != Selection::kAny) return true;
  }
  return false;
}

void Matcher::take(Attempt* attempt, Trail link, Offer& offer) {
  const bool forks = pattern_.selection == Selection::kAny;
  if (isFinal(*link.state)) {
    emit(link, offer.key);
    if (attempt != nullptr && !forks) attempts_.close(*attempt);
    return;
  }
  if (offer.held == &offer.passing) {
    Input& input = offer.input;
    const Event& event = offer.passing.event;
    offer.held = &input.held_.copy(event.fields, input.used_);
    *offer.held = {event, &input.held_, offer.passing.serial, 1};
    offer.held->event.fields = input.held_.valuesOf(*offer.held);
  }
  link.held = offer.held;
  if (attempt == nullptr) {
    timer_.arm(attempts_.open(link, offer.key, rule_.now() + pattern_.within).deadline);
  } else if (forks) {
    attempts_.fork(*attempt, link, offer.key);
  } else {
    attempts_.advance(*attempt, link, offer.key);
  }
}

void Matcher::stop(Attempt& attempt) {
  const plan::PatternState& state = *attempt.last->state;
  attempt.stopped = true;
  if (state.complete && state.guards != 0) return;
  if (state.complete) emit(*attempt.last, Key(attempts_.keyOf(attempt)));
  attempts_.close(attempt);
}

void Matcher::emit(const Trail& last, const Key& key) {
  if (!judge_.accepts(last, key)) return;
  for (const Trail* link = &last; pattern_.consume && link != nullptr; link = link->previous) {
    link->held->consumed = true;
  }
  next_.onRow(frame_);
}

void Matcher::expire() {
  while (Attempt* oldest = attempts_.oldest()) {
    if (oldest->deadline > rule_.now()) return timer_.arm(oldest->deadline);
    if (oldest->last->state->complete) emit(*oldest->last, Key(attempts_.keyOf(*oldest)));
    attempts_.close(*oldest);
  }
}

void Matcher::save(StateWriter& out) const {
  out(events_);
  attempts_.save(out);
  judge_.save(out);
  timer_.save(out);
}

void Matcher::restore(StateReader& in) {
  in(events_);
  attempts_.restore(in, [this](Slot slot) -> Pool<Held>& {
    return (*std::ranges::find(inputs_, select_.sources[slot].stream, &Input::stream))->held_;
  });
  judge_.restore(in);
  timer_.restore(in);
}

}  // namespace edge::rules
