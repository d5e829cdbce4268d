#include <fmt/core.h>

#include "rules/plan/grouping.h"
#include "rules/plan/joins.h"
#include "rules/plan/query_scope.h"

namespace edge::rules::plan {
namespace {

Expression onlyColumn(const syntax::Select& written, SubqueryKind kind, QueryScope& scope) {
  Expressions columns;
  for (const syntax::SelectItem& item : written.items) {
    if (item.value.form != syntax::Expression::Form::kStar) {
      columns.push_back(scope.checkColumn(item));
    } else if (kind != SubqueryKind::kExists) {
      for (Expression& field : scope.expand(item.value)) columns.push_back(std::move(field));
    }
  }
  if (kind == SubqueryKind::kExists) return {};
  if (columns.size() != 1) {
    throw Error(written.where, "this subquery must have one column; {a: x, b: y} makes one of two");
  }
  return std::move(columns[0]);
}

/// `x IN (...)` is NULL when x is.
Expression unlessNull(Expression sought, Expression found, const Typing& typing) {
  Expression node{.op = Expression::Op::kCase, .type = type::kBoolean, .where = found.where};
  node.operands.push_back(typing.call("IS NULL", {std::move(sought)}, node.where));
  node.operands.push_back(constantOf({}, node.where));
  node.operands.push_back(std::move(found));
  return typing.finish(std::move(node));
}

}  // namespace

Expression planSubquery(const syntax::Expression& written, QueryScope& outer) {
  const bool is_in = written.form == syntax::Expression::Form::kOperator;
  const syntax::Expression& node = is_in ? written.operands[1] : written;
  const syntax::Select& select = *node.subquery;
  if (select.pattern || select.alarm) {
    throw Error(select.where,
                "a subquery has no pattern or RAISE WHEN; make that a rule of its own");
  }
  Planning& planning = outer.planning();
  const Typing& typing = planning.checker.typing();
  QueryScope scope(planning, select, &outer);
  Subquery subquery{{}, 0, is_in ? SubqueryKind::kExists : node.subquery_kind, select.distinct};

  std::vector<Joined> relations = addRelations(select.relations, scope);
  scope.enter(Clause::kRow);
  Expressions terms = select.condition ? scope.checkTerms(*select.condition) : Expressions();
  checkGroupBy(select, scope);
  scope.enter(Clause::kSelect);
  subquery.item = onlyColumn(select, node.subquery_kind, scope);
  scope.enter(Clause::kResult);
  if (select.having) subquery.having = scope.checkTerms(*select.having);
  const bool grouped = select.group_by || !scope.grouping().aggregates.empty();

  Expression sought;
  if (is_in) {
    // As an equality, it finds the row through an index instead of listing them all.
    sought = outer.check(written.operands[0]);
    (grouped ? subquery.having : terms)
        .push_back(typing.compare(std::exchange(subquery.item, {}), kEqual,
                                  outer.check(written.operands[0]), written.where));
  }
  if (grouped) finishGrouping(scope, std::array{&std::as_const(subquery.item)}, subquery);
  planProbes(std::move(relations), std::move(terms), ~scope.ownSlots(), planning, subquery);
  const bool summarises = grouped || subquery.kind == SubqueryKind::kList;
  for (Probe& probe : subquery.probes) {
    probe.use = summarises ? Probe::Use::kSummary : Probe::Use::kExistence;
  }

  subquery.position = planning.nested_values++;
  Expression value{.op = Expression::Op::kNested,
                   .type = subquery.item.type,
                   .timely = true,
                   .position = subquery.position,
                   .reads = scope.outerUse().reads | sought.reads,
                   .folds = scope.outerUse().folds | sought.folds,
                   .label = fmt::format("subquery {}", planning.select.subqueries.size() + 1),
                   .where = node.where};
  if (subquery.kind == SubqueryKind::kExists) value.type = type::kBoolean;
  if (subquery.kind == SubqueryKind::kList) value.type = listOf(value.type, node.where);
  planning.select.subqueries.push_back(std::move(subquery));
  return is_in ? unlessNull(std::move(sought), std::move(value), typing) : value;
}

}  // namespace edge::rules::plan
