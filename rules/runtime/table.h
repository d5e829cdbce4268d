#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "rules/plan/plan.h"
#include "rules/state/row_store.h"
#include "rules/state/timers.h"

namespace edge::rules {

/// The rows of one table, and those it lately had if a rule looks back.
class Table {
 public:
  /// `gone` is true when the row was removed, and not just replaced.
  using Watcher = std::function<void(std::span<const Value> row, bool gone)>;

  Table(const plan::Table& plan, Timers& timers);

  const plan::Table& plan() const { return plan_; }
  void watch(Watcher watcher) { watcher_ = std::move(watcher); }

  /// Only before the first row. The index serves current() and past() alike.
  RowStore::Index indexOn(const Columns& columns);
  const RowStore& current() const { return current_; }
  std::size_t size() const { return current_.keyCount({}); }
  /// In the order they were removed.
  const RowStore& past() const { return past_; }
  /// The earliest time for which past() is complete.
  Time rememberedFrom() const { return std::max(forgotten_until_, timers_.now() - plan_.history); }

  /// The row that has the key of `fields`, or null.
  Row* findSame(std::span<const Value> fields);
  /// Oldest first. It uses an index when there is one for just these columns.
  std::vector<Row*> findAll(const Columns& columns, std::span<const Value> values) const;

  /// What a row counts for against the table's memory, and what is left of that.
  std::size_t weightOfRow(std::span<const Value> fields) const;
  std::size_t room() const { return plan_.memory - std::min(weight_, plan_.memory); }
  std::size_t stateSize() const { return current_size_.used + past_size_.used; }

  /// False, with nothing changed, when there is no room.
  bool tryUpsert(std::span<const Value> fields, bool uncertain);
  /// When that last happened.
  Time refusedAt() const { return refused_at_; }
  void upsert(std::span<const Value> fields, bool uncertain = false);
  void remove(Row& row);

  /// These two do not call the watcher.
  void clear();
  /// For an empty table. It keeps what fits today's columns, and gives a warning or "".
  std::string restore(ArchiveReader& in);
  void save(ArchiveWriter& out) const;

 private:
  void retire(Row& row);
  void forget();

  const plan::Table& plan_;
  Timers& timers_;
  Budget current_size_;
  Budget past_size_;
  RowStore current_;
  RowStore past_;
  /// By RowStore::Index. The first is the key's.
  std::vector<Columns> indexed_;
  std::vector<Value> key_;
  std::size_t weight_ = 0;
  std::uint64_t written_ = 0;
  Time forgotten_until_ = kLongAgo;
  Time refused_at_ = kLongAgo;
  Timer timer_;
  Watcher watcher_;
};

}  // namespace edge::rules
