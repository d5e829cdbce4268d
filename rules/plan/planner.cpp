#include "rules/plan/planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "rules/plan/actions.h"
#include "rules/plan/lineage.h"
#include "rules/plan/rule_order.h"
#include "rules/plan/select_planner.h"

namespace edge::rules::plan {
namespace {

void checkUnion(const syntax::Rule& written, const std::deque<SelectPlanner>& planners) {
  const std::size_t width = planners[0].fields().size();
  for (std::size_t position = 0; position < planners.size(); ++position) {
    const syntax::Select& select = written.selects[position];
    if (select.alarm) {
      throw Error(select.alarm->raise.where,
                  "RAISE WHEN cannot stand in a UNION; read the union "
                  "from a second rule");
    }
    if (const std::size_t own = planners[position].fields().size(); own != width) {
      throw Error(select.where,
                  fmt::format("this SELECT has {} columns, and the first has {}", own, width));
    }
  }
}

/// Names come from the first SELECT, and each column gets one type in all of them.
Schema resultSchema(const std::string& name, std::vector<Field> fields, const Typing& typing,
                    Rule& rule) {
  for (std::size_t position = 0; position < fields.size(); ++position) {
    std::vector<Expression*> column;
    column.reserve(rule.selects.size());
    for (Select& select : rule.selects) column.push_back(&select.columns[position]);
    Type type = typing.unify(column);
    // A recording can feed this stream too, and needs a type to be held to.
    if (type == type::kAny) type = type::kText;
    if (type == type::kList) type = type::kTexts;
    fields[position].type = type;
  }
  return {name, std::move(fields), true};
}

void planRule(const syntax::Rule& written, Relations& relations, const Calendar& calendar,
              Rule& rule) {
  rule.where = written.name.where;
  rule.memory = written.memory;
  rule.text = written.text;
  Checker checker(calendar);
  std::deque<SelectPlanner> planners;
  for (const syntax::Select& select : written.selects) {
    planners.emplace_back(select, relations, checker, rule.selects.emplace_back());
  }
  const bool is_union = planners.size() > 1;
  if (is_union) checkUnion(written, planners);
  rule.stream = relations.addStream(
      resultSchema(written.name.text, planners[0].fields(), checker.typing(), rule));
  for (const syntax::Action& action : written.actions) {
    Action& added = rule.actions.emplace_back(planAction(action, relations.schemaOf(rule.stream),
                                                         is_union ? nullptr : &planners[0],
                                                         relations, checker));
    added.clause.edge_triggered = rule.selects[0].alarm.has_value();
  }
  for (SelectPlanner& planner : planners) planner.finish();
  for (const Select& select : rule.selects) {
    if (written.union_drops_duplicates) {
      rule.distinct = std::max(rule.distinct.value_or(0us), duplicateHorizon(select));
    }
  }
}

void traceStreams(Program& program, std::size_t streams) {
  program.readers.resize(streams);
  for (std::size_t stream = 0; stream < streams; ++stream) {
    program.feeds.push_back({static_cast<StreamId>(stream)});
  }
  for (const Rule& rule : program.rules) {
    std::set<StreamId> feeds;
    for (const Select& select : rule.selects) {
      for (const Source& source : select.sources) {
        if (source.kind != Source::Kind::kStream) continue;
        const std::vector<StreamId>& inherited = program.feeds[indexOf(source.stream)];
        feeds.insert(inherited.begin(), inherited.end());
        program.readers[indexOf(source.stream)].push_back(rule.stream);
      }
    }
    program.feeds[indexOf(rule.stream)].assign(feeds.begin(), feeds.end());
    for (const Action& action : rule.actions) {
      if (action.kind == ActionKind::kInsert)
        program.tables[indexOf(action.table)].feeds.push_back(rule.stream);
    }
  }
}

}  // namespace

Program planScript(const syntax::Script& script, Catalog& catalog, const Calendar& calendar) {
  Program program;
  Relations relations(script, catalog, program);
  Genealogist genealogist(catalog);
  for (const syntax::Rule* written : inRunningOrder(script.rules)) {
    Rule& rule = program.rules.emplace_back();
    planRule(*written, relations, calendar, rule);
    rule.lineage = genealogist.trace(*written, rule);
  }
  traceStreams(program, catalog.size());
  return program;
}

}  // namespace edge::rules::plan
