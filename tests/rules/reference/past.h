#pragma once

#include "tests/rules/reference/model.h"

namespace edge::reference {

/// Every state that the tables have been in.
class Tables {
 public:
  explicit Tables(const std::vector<Table>& tables);

  bool has(const std::string& table) const { return histories_.contains(table); }
  /// In the order they were last changed.
  const Rows& rowsAt(const std::string& table, Time time) const;

  void apply(const Input& change);
  void apply(const Write& write, const Row& row);

 private:
  struct History {
    std::vector<Column> key;
    std::map<Time, Rows> states{{kLongAgo, {}}};

    Rows& stateFrom(Time time);
    void erase(Rows& rows, const Values& like) const;
  };

  void upsert(History& history, Time time, const Values& fields);

  std::map<std::string, History> histories_;
  std::deque<Row> rows_;
};

struct Past {
  const Tables& tables;
  Time now;
  /// The events that the rule has finished with, oldest first.
  Rows events;
};

Values valuesOf(const Terms& terms, const Scope& scope);
bool allHold(const Terms& terms, const Scope& scope);
Tuple with(Tuple tuple, Slot slot, const Row* row);

/// Those of `terms` that name `slot` and no other source.
Terms termsOn(const Terms& terms, Slot slot);

/// What `window` holds at the present, of all the tuples that `entered` it. Their time is that of
/// their event at `slot`.
std::vector<Tuple> heldBy(const Window& window, const std::vector<Tuple>& entered, Slot slot,
                          const Scope& scope);

/// The rows that `relation` offers to `outer`. `gate` decides which events enter a window.
Rows rowsOf(const Relation& relation, const Terms& gate, const Scope& outer);

/// Joins each of `tuples` with what `relation` offers it. `where` is the SELECT's condition.
std::vector<Tuple> lookUp(const std::vector<Tuple>& tuples, const Relation& relation,
                          const Terms& where, const Past& past);

}  // namespace edge::reference
