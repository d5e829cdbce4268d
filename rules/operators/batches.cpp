#include "rules/operators/batches.h"

namespace edge::rules {

Batches::Batches(const plan::Grouping& grouping, Budget& budget, Duration span, RuleStatus& rule,
                 Stage& next)
    : budget_(budget),
      span_(span),
      rule_(rule),
      next_(next),
      aggregator_(grouping, Removal::kNever, true, budget),
      by_key_(budget, grouping.keys.size()) {
  by_key_.widen(aggregator_.roomNeeded());
}

Batches::~Batches() {
  while (Batch* batch = batches_.front()) remove(*batch);
}

Batches::Batch& Batches::open(const Key& key, const Origin& origin) {
  Batch& batch = by_key_.insert(key);
  aggregator_.open(batch, by_key_.extraOf(batch));
  batch.origin = origin;
  batches_.pushBack(batch);
  return batch;
}

Batches::Batch& Batches::add(Frame& frame) {
  const Key key = aggregator_.keyOf(frame);
  Batch* batch = by_key_.find(key);
  if (batch == nullptr) batch = &open(key, frame.origin);
  aggregator_.add(*batch, frame, ++rows_);
  batch->origin.uncertain = batch->origin.uncertain || frame.origin.uncertain;
  batch->time = frame.now;
  return *batch;
}

void Batches::shed() {
  while (budget_.exceeded()) {
    remove(*batches_.front());
    rule_.noteDropped(span_ + 1us);
  }
}

void Batches::finish(Batch& batch, Time until, Frame& frame) {
  // A match's one group is still about the pattern's BY.
  const std::span<const Value> key = by_key_.keyOf(batch);
  aggregator_.report(batch, key.empty() ? frame.key : key, until, frame, next_);
  remove(batch);
}

void Batches::reportNothing(Frame& frame) {
  Batch& nothing = open(Key(std::span<const Value>()), frame.origin);
  aggregator_.reportInPlace(nothing, frame.key, kLongAgo, frame, next_);
  remove(nothing);
}

void Batches::remove(Batch& batch) {
  batches_.remove(batch);
  aggregator_.close(batch);
  by_key_.erase(batch);
}

void Batches::saveBatches(StateWriter& out) const {
  out(rows_, by_key_.size());
  for (Batch& batch : batches_) {
    out(by_key_.keyOf(batch));
    out.time(batch.time);
    aggregator_.save(batch, out);
  }
}

void Batches::restoreBatches(StateReader& in) {
  while (Batch* batch = batches_.front()) remove(*batch);
  in(rows_);
  for (std::size_t left = in.count(); left > 0; --left) {
    Batch& batch = open(Key(in.values(by_key_.keySize())), {});
    batch.time = in.time();
    aggregator_.restore(batch, in);
  }
}

void EventGroups::onRow(Frame& frame) {
  Batch& batch = add(frame);
  batch.origin.start = std::min(batch.origin.start, frame.origin.start);
  shed();
}

void EventGroups::endEvent(Frame& frame) {
  if (batches().empty() && reports_nothing_) reportNothing(frame);
  while (Batch* batch = batches().front()) {
    batch->origin.uncertain = batch->origin.uncertain || frame.origin.uncertain;
    finish(*batch, kLongAgo, frame);
  }
}

TumblingWindow::TumblingWindow(const plan::Select& select, Frame& frame, RuleStatus& rule,
                               Stage& next)
    : Batches(*select.grouping, rule.newBudget(), select.groupWindow().range, rule, next),
      slide_(select.groupWindow().slide),
      timer_(rule.newTimer([this, &frame] {
        while (Batch* batch = batches().front()) finish(*batch, frame.now, frame);
      })) {}

void TumblingWindow::onRow(Frame& frame) {
  if (batches().empty()) timer_.arm(nextStep(frame.now, slide_, frame.calendar));
  add(frame);
  shed();
}

void TumblingWindow::save(StateWriter& out) const {
  saveBatches(out);
  timer_.save(out);
}

void TumblingWindow::restore(StateReader& in) {
  restoreBatches(in);
  timer_.restore(in);
}

SessionWindow::SessionWindow(const plan::Select& select, Frame& frame, RuleStatus& rule,
                             Stage& next)
    : Batches(*select.grouping, rule.newBudget(), select.groupWindow().session_gap, rule, next),
      source_(select.sources[plan::kFirstSlot]),
      timer_(rule.newTimer([this, &frame] { finishQuiet(frame); })) {}

void SessionWindow::onRow(Frame& frame) {
  batches().moveToBack(add(frame));
  timer_.arm(frame.now + source_.window.session_gap);
  shed();
}

void SessionWindow::finishQuiet(Frame& frame) {
  while (Batch* batch = batches().front()) {
    const Time due = batch->time + source_.window.session_gap;
    if (due > frame.now) return timer_.arm(due);
    if (rule().impairedSince(source_.stream, batch->time)) batch->origin.uncertain = true;
    finish(*batch, kLongAgo, frame);
  }
}

void SessionWindow::save(StateWriter& out) const {
  saveBatches(out);
  timer_.save(out);
}

void SessionWindow::restore(StateReader& in) {
  restoreBatches(in);
  timer_.restore(in);
}

Time nextStep(Time time, Duration slide, const Calendar& calendar) {
  const Duration past = ((time.time_since_epoch() + calendar.ahead()) % slide + slide) % slide;
  return time - past + slide;
}

}  // namespace edge::rules
