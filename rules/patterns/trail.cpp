#include "rules/patterns/trail.h"

#include "rules/operators/aggregator.h"

namespace edge::rules {

Value StepFold::evaluate(Frame& frame) {
  const plan::Aggregate& aggregate = plan_.aggregate;
  const AggregateKind kind = aggregate.shape.kind;
  // So that comparing each event with the one before it does not read the whole step each time.
  const bool needs_two =
      !aggregate.filter && (kind == AggregateKind::kLast || kind == AggregateKind::kPrevious);
  std::vector<const Event*> newest_first;
  for (const Trail* link = current_; link != nullptr;) {
    if (link->slot != plan_.slot) {
      link = link->before_run;
      continue;
    }
    if (aggregate.countsRows()) return Value::ofInteger(link->count);
    if (!rule_.mayTryRow(aggregate.argument.where)) return {};
    newest_first.push_back(&link->held->event);
    if (link->count == 1 || (needs_two && newest_first.size() == 2)) break;
    link = link->previous;
  }

  const std::unique_ptr<Accumulator> accumulator =
      makeAccumulator(aggregate.shape, Removal::kNever);
  const Event* shown = frame.rows[plan_.slot];
  for (std::uint64_t serial = 0; !newest_first.empty(); newest_first.pop_back()) {
    frame.rows[plan_.slot] = newest_first.back();
    if (!isFor(aggregate, frame)) continue;
    accumulate(aggregate, *accumulator, rules::evaluate(aggregate.argument, frame),
               {++serial, newest_first.back()->end}, frame);
  }
  frame.rows[plan_.slot] = shown;
  return resultOf(aggregate, *accumulator, frame, kLongAgo);
}

}  // namespace edge::rules
