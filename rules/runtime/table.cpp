#include "rules/runtime/table.h"

#include <algorithm>

namespace edge::rules {

Table::Table(const plan::Table& plan, Timers& timers)
    : plan_(plan),
      timers_(timers),
      past_size_{0, plan.memory},
      current_(current_size_, plan.schema.fields.size()),
      past_(past_size_, plan.schema.fields.size()),
      key_(plan.key.size()),
      timer_(timers, Rank{}, [this] { forget(); }) {
  indexOn(plan.key);
}

RowStore::Index Table::indexOn(const Columns& columns) {
  if (std::ranges::count(indexed_, columns) == 0) indexed_.push_back(columns);
  past_.indexOn(columns);
  return current_.indexOn(columns);
}

Row* Table::findSame(std::span<const Value> fields) {
  const RowStore::Bucket* bucket = current_.find({}, Key(pick(fields, plan_.key, key_)));
  return bucket != nullptr ? bucket->postings.front()->row : nullptr;
}

std::vector<Row*> Table::findAll(const Columns& columns, std::span<const Value> values) const {
  std::vector<Row*> rows;
  if (const auto index = std::ranges::find(indexed_, columns); index != indexed_.end()) {
    const auto number = static_cast<RowStore::Index>(index - indexed_.begin());
    if (const RowStore::Bucket* bucket = current_.find(number, Key(values))) {
      for (const RowStore::Posting& posting : bucket->postings) rows.push_back(posting.row);
    }
    return rows;
  }
  std::vector<Value> picked(columns.size());
  for (Row& row : current_.rows()) {
    if (std::ranges::equal(pick(row.event.fields, columns, picked), values)) rows.push_back(&row);
  }
  return rows;
}

std::size_t Table::weightOfRow(std::span<const Value> fields) const {
  const std::size_t key_entry = sizeof(RowStore::Bucket) + plan_.key.size() * sizeof(Value);
  return sizeof(Row) + fields.size_bytes() + weightOf(fields) + key_entry +
         indexed_.size() * sizeof(RowStore::Posting) + 3 * kBlockOverhead;
}

bool Table::tryUpsert(std::span<const Value> fields, bool uncertain) {
  const Row* replaced = findSame(fields);
  const std::size_t freed = replaced != nullptr ? weightOfRow(replaced->event.fields) : 0;
  if (weightOfRow(fields) > room() + freed) {
    refused_at_ = timers_.now();
    return false;
  }
  upsert(fields, uncertain);
  return true;
}

void Table::upsert(std::span<const Value> fields, bool uncertain) {
  if (Row* replaced = findSame(fields)) retire(*replaced);
  current_.add({.uncertain = uncertain, .time = timers_.now(), .end = kNever, .fields = fields})
      .serial = ++written_;
  weight_ += weightOfRow(fields);
  if (watcher_) watcher_(fields, false);
}

void Table::remove(Row& row) {
  if (watcher_) watcher_(row.event.fields, true);
  retire(row);
}

void Table::retire(Row& row) {
  if (plan_.looked_back && row.event.time < timers_.now()) {
    row.event.end = timers_.now();
    past_.add(row.event).serial = row.serial;
    forget();
  }
  weight_ -= weightOfRow(row.event.fields);
  current_.remove(row);
}

void Table::forget() {
  while (Row* oldest = past_.rows().front()) {
    const Time due = oldest->event.end + plan_.history;
    if (due > timers_.now() && !past_size_.exceeded()) return timer_.arm(due);
    forgotten_until_ = std::max(forgotten_until_, oldest->event.end);
    past_.remove(*oldest);
  }
}

void Table::clear() {
  current_.clear();
  past_.clear();
  timer_.disarm();
  weight_ = 0;
  written_ = 0;
  forgotten_until_ = refused_at_ = kLongAgo;
}

}  // namespace edge::rules
