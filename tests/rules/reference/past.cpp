#include "tests/rules/reference/past.h"

#include <algorithm>

namespace edge::reference {

Tables::Tables(const std::vector<Table>& tables) {
  for (const Table& table : tables) histories_[table.name].key = table.key;
}

const Rows& Tables::rowsAt(const std::string& table, Time time) const {
  return std::prev(histories_.at(table).states.upper_bound(time))->second;
}

Rows& Tables::History::stateFrom(Time time) {
  return states.try_emplace(time, states.rbegin()->second).first->second;
}

void Tables::History::erase(Rows& rows, const Values& like) const {
  std::erase_if(rows, [&](const Row* row) {
    if (key.empty()) return row->fields == like;
    return std::ranges::all_of(key, [&](Column at) { return row->fields[at] == like[at]; });
  });
}

void Tables::upsert(History& history, Time time, const Values& fields) {
  Rows& rows = history.stateFrom(time);
  history.erase(rows, fields);
  rows.push_back(&rows_.emplace_back(Row{.fields = fields}));
}

void Tables::apply(const Input& change) {
  History& history = histories_.at(change.row.stream);
  Rows& rows = history.stateFrom(change.row.time);
  if (change.what == Input::What::kDelete && !change.rows.empty()) {
    for (const Values& fields : change.rows) history.erase(rows, fields);
    return;
  }
  if (change.what != Input::What::kUpsert) {
    std::erase_if(rows,
                  [&](const Row* row) { return !change.where || row->fields[kK] == change.where; });
  }
  for (Values fields : change.rows) {
    if (change.where && fields[kK].isNull()) fields[kK] = *change.where;
    upsert(history, change.row.time, fields);
  }
}

void Tables::apply(const Write& write, const Row& row) {
  History& history = histories_.at(write.table);
  if (const auto column = write.delete_by) {
    std::erase_if(history.stateFrom(row.time), [&](const Row* old) {
      return !old->fields[*column].isNull() && old->fields[*column] == row.fields[*column];
    });
  } else if (std::ranges::none_of(history.key,
                                  [&](Column at) { return row.fields[at].isNull(); })) {
    upsert(history, row.time, {row.fields.begin(), row.fields.begin() + kColumnCount});
    rows_.back().uncertain = row.uncertain;
  }
}

Values valuesOf(const Terms& terms, const Scope& scope) {
  Values values;
  for (const Term& term : terms) values.push_back(term.value(scope));
  return values;
}

bool allHold(const Terms& terms, const Scope& scope) {
  for (const Term& term : terms) {
    if (!term.holds(scope)) return false;
  }
  return true;
}

Tuple with(Tuple tuple, Slot slot, const Row* row) {
  tuple[slot] = row;
  return tuple;
}

Terms termsOn(const Terms& terms, Slot slot) {
  Terms own;
  for (const Term& term : terms) {
    if (term.named == 1U << slot) own.push_back(term);
  }
  return own;
}

std::vector<Tuple> heldBy(const Window& window, const std::vector<Tuple>& entered, Slot slot,
                          const Scope& scope) {
  std::vector<Tuple> held;
  std::vector<Values> later_partitions;
  const std::vector newest_first(entered.rbegin(), entered.rend());
  for (const Tuple& tuple : newest_first) {
    const Duration age = scope.past->now - tuple[slot]->time;
    if (window.range > 0s && (scope.at_step ? age > window.range : age >= window.range)) break;
    if (window.rows > 0) {
      const Values partition = valuesOf(window.partition, {scope.past, tuple});
      if (std::ranges::count(later_partitions, partition) == window.rows) continue;
      later_partitions.push_back(partition);
    }
    held.push_back(tuple);
  }
  return {held.rbegin(), held.rend()};
}

Rows rowsOf(const Relation& relation, const Terms& gate, const Scope& outer) {
  const Past& past = *outer.past;
  if (past.tables.has(relation.name)) {
    return past.tables.rowsAt(relation.name,
                              relation.as_of ? relation.as_of->value(outer).time() : past.now);
  }
  Rows rows;
  if (relation.list) {
    // Tuples borrow their rows, and an item is only a number, so each has one row for good.
    static std::map<std::optional<std::int64_t>, Row> items;
    const Value list = relation.list->value(outer);
    if (list.isNull()) return rows;
    for (const Value& item : list.list()) {
      Row& row = items[item.isNull() ? std::nullopt : std::optional(item.integer())];
      row.fields[kN] = item;
      rows.push_back(&row);
    }
    return rows;
  }
  std::vector<Tuple> entered;
  for (const Row* event : past.events) {
    if (event->stream != relation.name) continue;
    const Tuple tuple = with({}, relation.slot, event);
    if (allHold(gate, {&past, tuple})) entered.push_back(tuple);
  }
  for (const Tuple& tuple : heldBy(relation.window, entered, relation.slot, {&past})) {
    rows.push_back(tuple[relation.slot]);
  }
  return rows;
}

std::vector<Tuple> lookUp(const std::vector<Tuple>& tuples, const Relation& relation,
                          const Terms& where, const Past& past) {
  if (tuples.empty()) return {};
  Terms gate = termsOn(relation.on, relation.slot);
  if (relation.join == Join::kInner) {
    for (const Term& term : termsOn(where, relation.slot)) gate.push_back(term);
  }
  std::vector<Tuple> result;
  for (const Tuple& outer : tuples) {
    bool matched = false;
    for (const Row* row : rowsOf(relation, gate, {&past, outer})) {
      const Tuple tuple = with(outer, relation.slot, row);
      if (!allHold(relation.on, {&past, tuple})) continue;
      matched = true;
      if (relation.join != Join::kAnti) result.push_back(tuple);
    }
    if (!matched && relation.join != Join::kInner) result.push_back(outer);
  }
  return result;
}

}  // namespace edge::reference
