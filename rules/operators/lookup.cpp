#include "rules/operators/lookup.h"

#include <algorithm>

namespace edge::rules {

Lookup::Lookup(const plan::Probe& probe, const plan::Source& source, RuleStatus& rule, Stage& next)
    : probe_(probe),
      source_(source),
      rule_(rule),
      next_(next),
      on_(probe.on),
      after_(probe.after),
      key_(probe.keys) {}

void Lookup::onRow(Frame& frame) {
  using enum plan::Probe::Use;
  const bool uncertain = frame.origin.uncertain;
  found_ = false;
  search(frame);
  frame.rows[probe_.slot] = &absentRow();
  const bool stands_alone = !found_ && probe_.kind != JoinKind::kInner;
  const bool rests_on_silence =
      stands_alone || probe_.use == kSummary || (!found_ && probe_.use == kExistence);
  if (rests_on_silence && doubted(frame)) frame.origin.uncertain = true;
  if (stands_alone && after_.holds(frame)) next_.onRow(frame);
  // A summary or a subquery answers for all its rows at once, so there doubt stays.
  if (probe_.use == kRows) frame.origin.uncertain = uncertain;
}

bool Lookup::offer(Frame& frame, const Event& row, bool* matched) {
  if (!rule_.mayTryRow(source_.where)) return false;
  const Origin origin = frame.origin;
  frame.rows[probe_.slot] = &row;
  if (!on_.holds(frame)) return true;
  found_ = true;
  if (matched != nullptr) *matched = true;
  if (probe_.kind == JoinKind::kAnti) return false;
  if (source_.kind == plan::Source::Kind::kStream) {
    frame.origin.start = std::min(origin.start, row.start);
  }
  frame.origin.uncertain = frame.origin.uncertain || row.uncertain;
  if (after_.holds(frame)) next_.onRow(frame);
  frame.origin.start = origin.start;
  if (probe_.use == plan::Probe::Use::kRows) frame.origin.uncertain = origin.uncertain;
  return !frame.halted;
}

const RowStore::Bucket* Lookup::bucketIn(const RowStore& store, RowStore::Index index,
                                         Frame& frame) {
  const Key key(key_(frame));
  return key.hasNull() ? nullptr : store.find(index, key);
}

WindowLookup::WindowLookup(const plan::Probe& probe, const plan::Source& source,
                           StreamWindow& window, RuleStatus& rule, Stage& next)
    : Lookup(probe, source, rule, next),
      window_(window),
      index_(window.store().indexOn(probe.columns)) {}

void WindowLookup::search(Frame& frame) {
  const RowStore::Bucket* bucket = bucketIn(window_.store(), index_, frame);
  if (bucket == nullptr) return;
  for (const RowStore::Posting& posting : bucket->postings) {
    if (!offer(frame, posting.row->event, &posting.row->matched)) return;
  }
}

TableLookup::TableLookup(const plan::Probe& probe, const plan::Source& source, Table& table,
                         RuleStatus& rule, Stage& next)
    : Lookup(probe, source, rule, next), table_(table), index_(table.indexOn(probe.columns)) {}

void TableLookup::search(Frame& frame) {
  if (source().as_of) {
    const Value time = evaluate(*source().as_of, frame);
    if (!time.isNull()) searchAsOf(frame, time.time());
  } else if (const RowStore::Bucket* bucket = bucketIn(table_.current(), index_, frame)) {
    for (const RowStore::Posting& posting : bucket->postings) {
      if (!offer(frame, posting.row->event)) return;
    }
  }
}

void TableLookup::searchAsOf(Frame& frame, Time time) {
  if (time < table_.rememberedFrom()) {
    frame.faults.onFault(source().as_of->where,
                         "AS OF looks further back than the table's HISTORY");
    frame.origin.uncertain = true;
  }
  std::vector<const Row*> rows;
  for (const RowStore* store : {&table_.past(), &table_.current()}) {
    const RowStore::Bucket* bucket = bucketIn(*store, index_, frame);
    for (const RowStore::Posting* posting = bucket != nullptr ? bucket->postings.back() : nullptr;
         posting != nullptr && posting->row->event.end > time;
         posting = bucket->postings.before(*posting)) {
      if (posting->row->event.time <= time) rows.push_back(posting->row);
    }
  }
  std::ranges::sort(rows, {}, &Row::serial);
  for (const Row* row : rows) {
    if (!offer(frame, row->event)) return;
  }
}

bool TableLookup::doubted(const Frame& frame) const {
  const plan::Table& table = table_.plan();
  // The tables of zones mend themselves as soon as the readers are back.
  const Time from = table.writable ? frame.now - table.history : frame.origin.start;
  // A table is whole even for a rule that has only just begun.
  const Impairments& impairments = rule().services().impairments;
  return table_.refusedAt() > std::max(frame.now - table.history, kLongAgo) ||
         std::ranges::any_of(table.feeds,
                             [&](StreamId feed) { return impairments.since(feed, from); });
}

void ListLookup::search(Frame& frame) {
  const Value list = evaluate(*source().list, frame);
  if (list.isNull()) return;
  for (const Value& item : list.list()) {
    if (!offer(frame, {.fields = {&item, 1}})) return;
  }
}

}  // namespace edge::rules
