#include "rules/plan/select_planner.h"

#include <algorithm>

#include "rules/plan/grouping.h"
#include "rules/plan/patterns.h"
#include "rules/plan/silence.h"

namespace edge::rules::plan {

SelectPlanner::SelectPlanner(const syntax::Select& written, Relations& relations, Checker& checker,
                             Select& select)
    : written_(written),
      select_(select),
      planning_{relations, checker, select},
      scope_(planning_, written, nullptr) {
  select_.sources.resize(kFirstSlot);
  planSources();
  checkGroupBy(written_, scope_);
  scope_.enter(Clause::kSelect);
  for (const syntax::SelectItem& item : written_.items) checkItem(item);
  scope_.enter(Clause::kResult);
  if (written_.having) select_.having = scope_.checkTerms(*written_.having);
  if (written_.alarm) checkAlarm(*written_.alarm);
}

void SelectPlanner::planSources() {
  if (written_.pattern) planPattern(*written_.pattern, scope_);
  std::vector<Joined> relations = addRelations(written_.relations, scope_);
  scope_.enter(Clause::kRow);
  Expressions terms = written_.condition ? scope_.checkTerms(*written_.condition) : Expressions();
  if (written_.pattern) {
    planAfterPattern(std::move(relations), std::move(terms));
  } else {
    planAfterStream(std::move(relations), std::move(terms));
  }
}

void SelectPlanner::planAfterPattern(std::vector<Joined> relations, Expressions terms) {
  placeStepTerms(terms, select_);
  addImpliedKey(select_);
  Slots steps = 0;
  for (const Step& step : select_.pattern->steps) {
    steps |= only(step.slot);
    if (step.negated) scope_.hide(step.slot, "it stands for an event that did not happen");
  }
  planProbes(std::move(relations), std::move(terms), steps, planning_, select_);
}

void SelectPlanner::planAfterStream(std::vector<Joined> relations, Expressions terms) {
  const auto is_stream = [&](const Joined& it) {
    return scope_[it.slot].kind == Source::Kind::kStream;
  };
  if (!is_stream(relations[0]) && scope_[kFirstSlot].kind != Source::Kind::kClock) {
    throw Error(written_.relations[0].name.where,
                "FROM begins with a stream, whose events make the rule run; JOIN this after it");
  }
  const bool has_window = scope_[kFirstSlot].window.exists();
  const auto rest =
      has_window ? std::ranges::find_if_not(relations, is_stream) : relations.begin() + 1;
  if (const auto late = std::find_if(rest, relations.end(), is_stream);
      has_window && late != relations.end()) {
    throw Error(scope_[late->slot].where, "streams that meet come before tables and lists");
  }
  std::vector<Joined> streams(std::make_move_iterator(relations.begin()),
                              std::make_move_iterator(rest));
  relations.erase(relations.begin(), rest);
  Slots bound = 0;
  for (const Joined& stream : streams) bound |= only(stream.slot);
  if (streams.size() > 1) {
    select_.join = planStreamJoin(std::move(streams), terms, planning_);
  } else {
    pushToStream(terms, kFirstSlot, select_);
  }
  planProbes(std::move(relations), std::move(terms), bound, planning_, select_);
}

void SelectPlanner::checkAlarm(const syntax::Alarm& written) {
  if (written_.having || written_.distinct) {
    throw Error(written.raise.where,
                "RAISE WHEN must see every row to know when to clear, so it "
                "goes with neither HAVING nor DISTINCT");
  }
  Alarm& alarm = select_.alarm.emplace(
      Alarm{planning_.checker.checkCondition(written.raise, scope_), written.sustained});
  if (written.clear) alarm.clear = planning_.checker.checkCondition(*written.clear, scope_);
  addColumn(constantOf(Value::ofText("raised"), written.raise.where), "alarm", true);
}

void SelectPlanner::finish() {
  planGrouping();
  if (select_.pattern && !select_.grouping && select_.probes.empty()) {
    // A match that is refused here consumes nothing.
    moveTerms(select_.having, select_.pattern->closing, [](auto& /*term*/) { return true; });
  }
  planDistinct();
}

void SelectPlanner::planGrouping() {
  const Source& first = select_.sources[kFirstSlot];
  const WindowShape window = select_.groupWindow();
  Grouping& grouping = scope_.grouping();
  const bool aggregates = !grouping.aggregates.empty();
  const bool in_batches = window.slides() || window.session_gap > 0us;
  if (aggregates && select_.join) {
    throw Error(
        scope_[grouping.slot].where,
        "a join of streams cannot be aggregated in the same rule; read it from a second one");
  }
  if (aggregates && !window.exists() && select_.probes.empty()) {
    throw Error(scope_[grouping.slot].where, "an aggregate needs a window, as in FROM " +
                                                 first.schema->name + " [RANGE 1 MINUTE]");
  }
  if (window.exists() && (!written_.group_by || window.session_gap > 0us)) {
    grouping.keys.insert(grouping.keys.begin(), first.partition.begin(), first.partition.end());
  }
  if (in_batches && !aggregates && !written_.group_by && written_.distinct) {
    grouping.keys.insert(grouping.keys.end(), select_.columns.begin(),
                         select_.columns.begin() + std::ssize(fields_));
  }
  if (!aggregates && !written_.group_by && grouping.keys.empty()) {
    if (!in_batches) return;
    throw Error(first.where,
                "SLIDE and SESSION give a row for each group, so they need an "
                "aggregate, GROUP BY or DISTINCT");
  }

  std::vector<const Expression*> results;
  for (const Expression& column : select_.columns) results.push_back(&column);
  if (select_.start) results.push_back(&*select_.start);
  if (select_.end) results.push_back(&*select_.end);
  if (select_.alarm) results.push_back(&select_.alarm->raise);
  if (select_.alarm && select_.alarm->clear) results.push_back(&*select_.alarm->clear);
  finishGrouping(scope_, results, select_);
  select_.removal = removalOf(select_);
  if (window.exists()) noteWhatRestsOnSilence(select_);
  for (Probe& probe : select_.probes) {
    if (aggregates && !window.exists()) probe.use = Probe::Use::kSummary;
  }
}

void SelectPlanner::planDistinct() {
  if (!written_.distinct) return;
  const WindowShape window = select_.groupWindow();
  if (window.rows > 0 && !select_.grouping) {
    throw Error(select_.sources[kFirstSlot].where,
                "DISTINCT remembers rows for a RANGE; with ROWS it needs SLIDE");
  }
  select_.distinct = duplicateHorizon(select_);
}

Duration duplicateHorizon(const Select& select) {
  const WindowShape window = select.groupWindow();
  const bool summarised =
      select.grouping && (!select.grouping->aggregates.empty() || window.slides());
  return std::max(summarised ? 0us : window.range, 1us);
}

}  // namespace edge::rules::plan
