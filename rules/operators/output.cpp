#include "rules/operators/output.h"

#include <algorithm>

namespace edge::rules {

Output::Output(const plan::Rule& plan, std::size_t width, RuleStatus& rule, Tables& tables,
               EmitTargets& targets)
    : dispatcher_(rule.services().dispatcher),
      rule_(rule),
      rests_on_reads_(plan.lineage.rests_on_reads),
      width_(width),
      tables_(tables),
      frame_(plan::kResultSlot + 1, rule.services().timers.now(), rule.services().calendar, rule) {
  for (const plan::Action& action : plan.actions) {
    actions_.push_back({action, std::vector<Value>(action.arguments.size())});
    if (action.kind == ActionKind::kEmit) actions_.back().emitter = targets.bind(action.clause);
    if (action.kind == ActionKind::kDelete) tables[action.table].indexOn(action.columns);
  }
}

void Output::onResult(const Result& result) {
  if (rests_on_reads_ && rule_.services().reads_are_withheld) [[unlikely]]
    return;
  rule_.countRowOut();
  const auto may_queue = [&] { return rule_.mayQueue(result.row.fields); };
  if (actions_.empty()) return dispatcher_.publish(result.row, may_queue);
  Event shown = result.row;
  shown.fields = shown.fields.first(width_);
  dispatcher_.publish(shown, may_queue);
  for (Action& action : actions_) {
    frame_.rows[plan::kResultSlot] = &result.row;
    act(action, {shown, action.arguments, result.key, result.state});
  }
}

void Output::confirm(const Result& raise) {
  Event shown = raise.row;
  shown.fields = shown.fields.first(width_);
  frame_.rows[plan::kResultSlot] = &raise.row;
  for (Action& action : actions_) {
    if (action.emitter == nullptr || !evaluateArguments(action)) continue;
    action.emitter->confirm({shown, action.arguments, raise.key, raise.state});
  }
}

inline bool Output::evaluateArguments(Action& action) {
  if (action.plan.when && !isTrue(evaluate(*action.plan.when, frame_))) return false;
  evaluateAll(action.plan.arguments, frame_, action.arguments);
  return true;
}

void Output::act(Action& action, const Match& match) {
  if (!evaluateArguments(action)) return;
  if (action.plan.kind != ActionKind::kEmit && !rule_.mayQueue(action.arguments)) return;
  switch (action.plan.kind) {
    case ActionKind::kEmit:
      return action.emitter->emit(match);
    case ActionKind::kInsert:
      return insert(action, match.row.uncertain);
    case ActionKind::kDelete:
      return remove(action);
  }
}

void Output::insert(const Action& action, bool uncertain) {
  Table& table = tables_[action.plan.table];
  const std::vector<Field>& columns = table.plan().schema.fields;
  std::vector<Value> fields(columns.size());
  for (std::size_t position = 0; position < action.arguments.size(); ++position) {
    const std::uint32_t column = action.plan.columns[position];
    fields[column] = action.arguments[position];
    if (columns[column].required && fields[column].isNull()) {
      return frame_.faults.onFault(
          action.plan.arguments[position].where,
          quote(columns[column].name) + " is NULL, so the row was not inserted");
    }
  }
  dispatcher_.afterwards([this, &table, uncertain, fields = std::move(fields)] {
    tables_.upsertOrDrop(table, fields, uncertain);
  });
}

void Output::remove(const Action& action) {
  if (std::ranges::any_of(action.arguments, &Value::isNull)) return;
  dispatcher_.afterwards([&table = tables_[action.plan.table], &columns = action.plan.columns,
                          values = action.arguments] {
    for (Row* row : table.findAll(columns, values)) table.remove(*row);
  });
}

}  // namespace edge::rules
