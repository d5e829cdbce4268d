#include "rules/operators/alarm.h"

#include <algorithm>

namespace edge::rules {
namespace {

std::size_t keySizeOf(const plan::Select& select) {
  const std::size_t grouped = select.grouping ? select.grouping->keys.size() : 0;
  return grouped == 0 && select.pattern ? select.pattern->written_key : grouped;
}

}  // namespace

Alarm::Alarm(const plan::Select& select, StreamId stream, std::size_t state_column,
             RuleStatus& rule, ResultSink& next)
    : select_(select),
      alarm_(*select.alarm),
      stream_(stream),
      state_column_(state_column),
      rule_(rule),
      next_(next),
      projector_(select, stream, rule),
      budget_(rule.newBudget()),
      conditions_(budget_, keySizeOf(select)),
      timer_(rule.newTimer([this] { raiseDue(); })) {}

void Alarm::onRow(Frame& frame) {
  const Key key(frame.key);
  Condition* condition = conditions_.find(key);
  const bool has_event = frame.cause == Frame::Cause::kEvent;
  if (condition == nullptr && !has_event) return;
  const Value truth = evaluate(alarm_.raise, frame);
  if (condition == nullptr) {
    if (isTrue(truth)) begin(key, frame);
    return;
  }
  if (isOver(*condition, truth, frame)) {
    if (!condition->raised) return erase(*condition);
    return end(*condition,
               OwnedEvent::copyOf(projector_.project(frame, alarm_.clearing_rests_on_silence)));
  }
  if (isPolled()) {
    condition->shown = frame.now;
    polled_.moveToBack(*condition);
  }
  if (condition->raised ? isPolled() : has_event && isTrue(truth)) {
    keep(condition->row, OwnedEvent::copyOf(projector_.project(frame)));
  }
}

void Alarm::endEvent(Frame& frame) {
  while (!polled_.empty() && polled_.front()->shown < frame.now) {
    OwnedEvent row = polled_.front()->row;
    row.time = row.end = frame.now;
    row.uncertain = frame.origin.uncertain || rule_.lostState();
    end(*polled_.front(), std::move(row));
  }
}

void Alarm::begin(const Key& key, Frame& frame) {
  if (budget_.exceeded()) return rule_.noteDropped(alarm_.sustained);
  Condition& condition = conditions_.insert(key);
  condition.began = frame.origin.end;
  condition.shown = frame.now;
  if (isPolled()) polled_.pushBack(condition);
  const Event row = projector_.project(frame);
  if (isPolled() || alarm_.sustained > 0us) keep(condition.row, OwnedEvent::copyOf(row));
  if (alarm_.sustained == 0us) return raise(condition, row);
  condition.due = frame.now + alarm_.sustained;
  waiting_.pushBack(condition);
  timer_.arm(condition.due);
}

bool Alarm::isOver(const Condition& condition, const Value& truth, Frame& frame) const {
  if (condition.raised && alarm_.clear) return isTrue(evaluate(*alarm_.clear, frame));
  return frame.cause == Frame::Cause::kEmptied ? !isTrue(truth) : isFalse(truth);
}

void Alarm::end(Condition& condition, OwnedEvent row) {
  if (condition.raised) {
    row.fields[state_column_] = Value::ofText("cleared");
    next_.onResult({startingWith(condition, row.view()), conditions_.keyOf(condition),
                    Match::State::kCleared});
  }
  erase(condition);
}

void Alarm::erase(Condition& condition) {
  (condition.raised ? raised_ : waiting_).remove(condition);
  if (isPolled()) polled_.remove(condition);
  keep(condition.row, {});
  keep(condition.raise, {});
  conditions_.erase(condition);
}

void Alarm::keep(OwnedEvent& kept, OwnedEvent row) {
  const auto weight = [](std::span<const Value> fields) {
    return fields.size_bytes() + weightOf(fields);
  };
  budget_.used += weight(row.fields) - weight(kept.fields);
  kept = std::move(row);
}

Event Alarm::startingWith(const Condition& condition, Event row) const {
  if (!select_.start) row.start = std::min(condition.began, row.end);
  return row;
}

void Alarm::raise(Condition& condition, const Event& row) {
  condition.raised = true;
  raised_.pushBack(condition);
  keep(condition.raise, OwnedEvent::copyOf(startingWith(condition, row)));
  next_.onResult({condition.raise.view(), conditions_.keyOf(condition), Match::State::kRaised});
}

void Alarm::raiseDue() {
  while (Condition* condition = waiting_.front()) {
    if (condition->due > rule_.now()) return timer_.arm(condition->due);
    waiting_.remove(*condition);
    Event row = condition->row.view();
    row.time = rule_.now();
    // That it held all along rests on having heard nothing to the contrary.
    const Time from = row.time - alarm_.sustained;
    row.uncertain = row.uncertain || rule_.wasBlindSince(from) ||
                    std::ranges::any_of(select_.sources, [&](const plan::Source& source) {
                      return source.kind == plan::Source::Kind::kStream &&
                             rule_.impairedSince(source.stream, from - source.delay);
                    });
    raise(*condition, row);
    if (!isPolled()) keep(condition->row, {});
  }
}

void Alarm::forEachRaised(const std::function<void(const Result&)>& visit) const {
  for (Condition& condition : raised_) {
    visit({condition.raise.view(), conditions_.keyOf(condition), Match::State::kRaised});
  }
}

void Alarm::save(StateWriter& out) const {
  out(conditions_.size());
  for (Condition& condition : waiting_) saveCondition(condition, out);
  for (Condition& condition : raised_) saveCondition(condition, out);
  for (Condition& condition : polled_) out(conditions_.keyOf(condition));
  timer_.save(out);
}

void Alarm::saveCondition(Condition& condition, StateWriter& out) const {
  out(conditions_.keyOf(condition), condition.raised, condition.shown, condition.began,
      condition.due);
  if (isPolled() || !condition.raised) out.event(condition.row.view());
  if (condition.raised) out.event(condition.raise.view());
}

void Alarm::restore(StateReader& in) {
  while (!waiting_.empty()) erase(*waiting_.front());
  while (!raised_.empty()) erase(*raised_.front());
  for (std::size_t left = in.count(); left > 0; --left) restoreCondition(in);
  for (std::size_t left = isPolled() ? conditions_.size() : 0; left > 0; --left) {
    Condition* condition = conditions_.find(Key(in.values(conditions_.keySize())));
    if (condition == nullptr) ArchiveReader::failAsDamaged();
    polled_.pushBack(*condition);
  }
  timer_.restore(in);
}

void Alarm::restoreCondition(StateReader& in) {
  const auto read_row = [&] {
    return OwnedEvent::copyOf(in.event(stream_, select_.columns.size()));
  };
  Condition& condition = conditions_.insert(Key(in.values(conditions_.keySize())));
  in(condition.raised, condition.shown, condition.began, condition.due);
  (condition.raised ? raised_ : waiting_).pushBack(condition);
  if (isPolled() || !condition.raised) keep(condition.row, read_row());
  if (condition.raised) keep(condition.raise, read_row());
}

}  // namespace edge::rules
