#include "rules/state/row_store.h"

namespace edge::rules {

void RowStore::clear() {
  while (!rows_.empty()) remove(*rows_.front());
}

RowStore::Index RowStore::indexOn(const Columns& columns) {
  for (std::size_t index = 0; index < indexes_.size(); ++index) {
    if (indexes_[index]->columns == columns) return Index{index};
  }
  indexes_.push_back(std::make_unique<IndexState>(budget_, columns));
  pool_.widen(sizeof(Posting));
  return Index{indexes_.size() - 1};
}

Row& RowStore::add(const Event& event, std::span<const std::uint8_t> kept) {
  Row& row = pool_.copy(event.fields, kept);
  row.event = event;
  row.event.fields = pool_.valuesOf(row);
  rows_.pushBack(row);
  Posting* place = postingsOf(row);
  for (const auto& index : indexes_) {
    Bucket& bucket =
        index->buckets.findOrInsert(Key(pick(event.fields, index->columns, index->key)));
    bucket.postings.pushBack(*new (place++) Posting{{}, &row, &bucket});
    ++bucket.size;
  }
  return row;
}

void RowStore::remove(Row& row) {
  Posting* posting = postingsOf(row);
  for (const auto& index : indexes_) {
    Bucket& bucket = *posting->bucket;
    bucket.postings.remove(*posting++);
    if (--bucket.size == 0) index->buckets.erase(bucket);
  }
  rows_.remove(row);
  pool_.free(row);
}

void RowStore::save(StateWriter& out) const {
  out(rows_.count());
  for (const Row& row : rows_) {
    out.event(row.event);
    out(row.serial, row.matched);
  }
}

void RowStore::restore(StateReader& in, StreamId stream) {
  clear();
  for (std::size_t left = in.count(); left > 0; --left) {
    Row& row = add(in.event(stream, pool_.width()));
    in(row.serial, row.matched);
  }
}

}  // namespace edge::rules
