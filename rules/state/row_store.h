#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/event.h"
#include "rules/state/chain.h"
#include "rules/state/key_map.h"
#include "rules/state/saved.h"

namespace edge::rules {

/// Positions of fields in a row.
using Columns = std::vector<std::uint32_t>;

struct Row {
  /// For a table's row, `time` is when it was written, and `end` when it was removed.
  Event event;
  Link<Row> by_age;
  /// Its owner's count of what came before it.
  std::uint64_t serial = 0;
  /// An outer join has paired it.
  bool matched = false;
};

/// Rows of one shape in order of age, with any number of hash indexes: the body of every table and
/// of every window that a join searches.
class RowStore {
 public:
  struct Bucket;
  struct alignas(8) Posting {
    Link<Posting> link;
    Row* row = nullptr;
    Bucket* bucket = nullptr;
  };
  /// The rows with one key, oldest first. It is never empty.
  struct Bucket : Keyed {
    Chain<Posting, &Posting::link> postings;
    std::size_t size = 0;
  };
  enum class Index : std::size_t {};

  RowStore(Budget& budget, std::size_t width) : budget_(budget), pool_(budget, width) {}
  ~RowStore() { clear(); }

  /// Only before the first row. No columns give one bucket of all the rows.
  Index indexOn(const Columns& columns);
  /// Null when no row has `key`.
  const Bucket* find(Index index, const Key& key) const {
    return indexes_[indexOf(index)]->buckets.find(key);
  }
  const Bucket& bucketOf(Row& row, Index index) const {
    return *postingsOf(row)[indexOf(index)].bucket;
  }
  const Chain<Row, &Row::by_age>& rows() const { return rows_; }
  std::size_t keyCount(Index index) const { return indexes_[indexOf(index)]->buckets.size(); }

  /// Keeps the fields marked in `kept`, or all when it is empty.
  Row& add(const Event& event, std::span<const std::uint8_t> kept = {});
  void remove(Row& row);
  void clear();
  /// For a row that is soon to be removed.
  void prefetchBuckets(Row& row) const {
    for (const Posting& posting : std::span(postingsOf(row), indexes_.size()))
      __builtin_prefetch(posting.bucket);
  }

  void save(StateWriter& out) const;
  /// Replaces the rows.
  void restore(StateReader& in, StreamId stream);

 private:
  struct IndexState {
    IndexState(Budget& budget, Columns indexed)
        : columns(std::move(indexed)), key(columns.size()), buckets(budget, columns.size()) {}

    Columns columns;
    std::vector<Value> key;
    KeyMap<Bucket> buckets;
  };

  Posting* postingsOf(Row& row) const { return static_cast<Posting*>(pool_.extraOf(row)); }

  Budget& budget_;
  Pool<Row> pool_;
  Chain<Row, &Row::by_age> rows_;
  std::vector<std::unique_ptr<IndexState>> indexes_;
};

/// The `columns` of `fields`: in place when there is one, and otherwise copied to `room`.
inline std::span<const Value> pick(std::span<const Value> fields, const Columns& columns,
                                   std::vector<Value>& room) {
  if (columns.size() == 1) return fields.subspan(columns[0], 1);
  for (std::size_t position = 0; position < columns.size(); ++position) {
    room[position] = fields[columns[position]];
  }
  return room;
}

}  // namespace edge::rules
