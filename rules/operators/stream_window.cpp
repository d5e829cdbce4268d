#include "rules/operators/stream_window.h"

namespace edge::rules {

StreamWindow::StreamWindow(const plan::Source& source, WindowShape shape, RuleStatus& rule)
    : source_(source),
      shape_(shape),
      rule_(rule),
      budget_(shape.exists() ? rule.newBudget() : rule.newPassingBudget()),
      store_(budget_, source.used.size()),
      timer_(rule.newTimer([this] { expire(); })) {
  Columns partition;
  for (const Expression& key : source.partition) partition.push_back(key.position);
  if (shape.rows > 0) partitions_ = store_.indexOn(partition);
}

void StreamWindow::add(const Event& event, std::uint64_t serial, bool matched) {
  if (!shape_.exists()) {
    if (on_unmatched_ && !matched) on_unmatched_(event);
    return;
  }
  Row& row = store_.add(event, source_.used);
  row.serial = serial;
  row.matched = matched;
  if (shape_.range > 0us) timer_.arm(event.time + shape_.range);
  if (shape_.rows > 0) {
    const RowStore::Bucket& partition = store_.bucketOf(row, partitions_);
    if (partition.size > shape_.rows) leave(*partition.postings.front()->row);
  }
  while (budget_.exceeded()) {
    store_.remove(*store_.rows().front());
    rule_.noteDropped(span());
  }
}

void StreamWindow::leave(Row& row) {
  if (on_unmatched_ && !row.matched) on_unmatched_(row.event);
  store_.remove(row);
}

void StreamWindow::expire() {
  const Time newest_gone = rule_.now() - shape_.range;
  expireInOrder(
      store_.rows(), [&](const Row& row) { return row.event.time <= newest_gone; },
      [this](Row& row) { store_.prefetchBuckets(row); }, [this](Row& row) { leave(row); });
  if (const Row* oldest = store_.rows().front()) timer_.arm(oldest->event.time + shape_.range);
}

void StreamWindow::save(StateWriter& out) const {
  store_.save(out);
  timer_.save(out);
}

void StreamWindow::restore(StateReader& in) {
  store_.restore(in, source_.stream);
  timer_.restore(in);
}

}  // namespace edge::rules
