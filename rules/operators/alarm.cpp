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
    return end(*condition,
               condition->raised ? OwnedEvent::copyOf(projector_.project(frame)) : OwnedEvent());
  }
  if (isPolled()) {
    condition->shown = frame.now;
    polled_.moveToBack(*condition);
  }
  if (condition->raised ? isPolled() : has_event && isTrue(truth)) {
    keepRow(*condition, OwnedEvent::copyOf(projector_.project(frame)));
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
  if (isPolled() || alarm_.sustained > 0us) keepRow(condition, OwnedEvent::copyOf(row));
  if (alarm_.sustained == 0us) return announce(condition, row, Match::State::kRaised);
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
    announce(condition, row.view(), Match::State::kCleared);
  } else {
    waiting_.remove(condition);
  }
  if (isPolled()) polled_.remove(condition);
  keepRow(condition, {});
  conditions_.erase(condition);
}

void Alarm::keepRow(Condition& condition, OwnedEvent row) {
  const auto weight = [](std::span<const Value> fields) {
    return fields.size_bytes() + weightOf(fields);
  };
  budget_.used += weight(row.fields) - weight(condition.row.fields);
  condition.row = std::move(row);
}

void Alarm::announce(Condition& condition, Event row, Match::State state) {
  condition.raised = true;
  if (!select_.start) row.start = std::min(condition.began, row.end);
  next_.onResult({row, conditions_.keyOf(condition), state});
}

void Alarm::raiseDue() {
  while (Condition* condition = waiting_.front()) {
    if (condition->due > rule_.now()) return timer_.arm(condition->due);
    waiting_.remove(*condition);
    Event row = condition->row.view();
    row.time = rule_.now();
    // That it held all along rests on having heard nothing to the contrary.
    row.uncertain =
        row.uncertain || std::ranges::any_of(select_.sources, [&](const plan::Source& source) {
          return source.kind == plan::Source::Kind::kStream &&
                 rule_.impairedSince(source.stream, row.time - alarm_.sustained);
        });
    announce(*condition, row, Match::State::kRaised);
    if (!isPolled()) keepRow(*condition, {});
  }
}

}  // namespace edge::rules
