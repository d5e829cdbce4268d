#include "rules/plan/checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "rules/plan/aggregates.h"

namespace edge::rules::plan {
namespace {

using Form = syntax::Expression::Form;

Outcomes outcomesOf(std::string_view symbol) {
  const auto* found = std::ranges::find(kComparisonSymbols, symbol);
  return found == kComparisonSymbols.end()
             ? 0
             : static_cast<Outcomes>(found - kComparisonSymbols.begin());
}

/// What other dialects' functions are called here.
constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kForeignFunctions{
    {{"CONCAT", "||"},
     {"LAG", "PREVIOUS"},
     {"ARRAY_AGG", "COLLECT"},
     {"STRING_AGG", "LIST_JOIN(COLLECT(x), ',')"},
     {"IFNULL", "COALESCE"},
     {"NVL", "COALESCE"},
     {"CARDINALITY", "LENGTH"},
     {"LEN", "LENGTH"},
     {"SUBSTR", "SUBSTRING"},
     {"MOD", "%"}}};

/// The name as allFunctions() spells it.
std::string_view functionNamed(const syntax::Expression& call) {
  for (const auto& [foreign, ours] : kForeignFunctions) {
    if (!equalsIgnoringCase(foreign, call.name)) continue;
    throw Error(call.where, fmt::format("there is no function {}; use {}", quote(call.name), ours));
  }
  std::vector<std::string_view> names = aggregateNames();
  names.insert(names.end(), {"COALESCE", "NOW"});
  for (const Function& function : allFunctions()) {
    if (equalsIgnoringCase(function.name, call.name)) return function.name;
    if (function.name.size() > 2) names.push_back(function.name);
  }
  throw Error(call.where, fmt::format("there is no function {}{}", quote(call.name),
                                      didYouMean(call.name, names)));
}

void addTerms(Expression condition, Expressions& terms) {
  if (condition.op == Expression::Op::kAnd) {
    for (Expression& operand : condition.operands) addTerms(std::move(operand), terms);
  } else if (!isTrue(condition.constant)) {
    terms.push_back(std::move(condition));
  }
}

template <typename... Operands>
Expressions operandsOf(Operands... operands) {
  Expressions all;
  (all.push_back(std::move(operands)), ...);
  return all;
}

}  // namespace

Expression Checker::check(const syntax::Expression& written, Scope& scope) {
  // A long text counts for more, as each use of it is a copy.
  const bool is_text = written.literal.kind() == Kind::kText;
  operations_ += 1 + (is_text ? written.literal.text().size() / sizeof(Expression) : 0);
  if (operations_ > kMostOperations || depth_ > 2 * kTallestExpression) {
    throw Error(written.where, "this rule is too large once its names are written out");
  }
  ++depth_;
  Expression checked = checkForm(written, scope);
  --depth_;
  return checked;
}

Expression Checker::checkCondition(const syntax::Expression& written, Scope& scope) {
  return typing_.coerce(check(written, scope), type::kBoolean, "a condition");
}

Expressions Checker::checkTerms(const syntax::Expression& written, Scope& scope) {
  Expressions terms;
  addTerms(checkCondition(written, scope), terms);
  return terms;
}

Expressions Checker::checkOperands(const syntax::Expression& written, Scope& scope) {
  Expressions operands;
  operands.reserve(written.operands.size());
  for (const syntax::Expression& operand : written.operands) {
    operands.push_back(check(operand, scope));
  }
  return operands;
}

Expression Checker::checkForm(const syntax::Expression& written, Scope& scope) {
  switch (written.form) {
    case Form::kLiteral:
      return constantOf(written.literal, written.where);
    case Form::kName:
      return scope.name(written);
    case Form::kStar:
      throw Error(written.where, "* can stand only after SELECT, or in COUNT(*)");
    case Form::kOperator:
      return checkOperator(written, scope);
    case Form::kCall:
      return aggregateKindOf(written.name) ? scope.aggregate(written) : checkCall(written, scope);
    case Form::kCast:
      return typing_.cast(check(written.operands[0], scope), written.type);
    case Form::kCase:
      return checkCase(written, scope);
    case Form::kList:
      return uniform(Expression::Op::kList, checkOperands(written, scope), written.where);
    case Form::kSubquery:
      return scope.subquery(written);
    case Form::kObject:
      break;
  }
  Expression object{.op = Expression::Op::kObject,
                    .type = {Kind::kObject},
                    .operands = checkOperands(written, scope),
                    .where = written.where};
  for (const syntax::Name& key : written.keys) object.keys.push_back(key.text);
  return typing_.finish(std::move(object));
}

Expression Checker::uniform(Expression::Op op, Expressions operands, const Location& where) const {
  std::vector<Expression*> all;
  for (Expression& operand : operands) all.push_back(&operand);
  Type type = typing_.unify(all);
  if (op == Expression::Op::kList) type = listOf(type, where);
  return typing_.finish({.op = op, .type = type, .operands = std::move(operands), .where = where});
}

Expression Checker::checkOperator(const syntax::Expression& written, Scope& scope) {
  const std::string& name = written.name;
  if (name == "BETWEEN") return checkBetween(written, scope);
  if (name == "IN" && written.operands[1].form == Form::kSubquery) return scope.subquery(written);
  Expressions operands = checkOperands(written, scope);
  if (name == "AND" || name == "OR" || name == "NOT") {
    for (Expression& operand : operands) {
      operand = typing_.coerce(std::move(operand), type::kBoolean, "an operand of " + name);
    }
  }
  if (name == "AND" || name == "OR") {
    const auto op = name == "AND" ? Expression::Op::kAnd : Expression::Op::kOr;
    return uniform(op, std::move(operands), written.where);
  }
  if (const Outcomes outcomes = outcomesOf(name); outcomes != 0) {
    return typing_.compare(std::move(operands[0]), outcomes, std::move(operands[1]), written.where);
  }
  if (name == "||" && hasOrder(operands[0].type.kind) && hasOrder(operands[1].type.kind)) {
    for (Expression& operand : operands) operand = typing_.cast(std::move(operand), type::kText);
  }
  if (name == "IN" && !hasOrder(operands[0].type.kind)) {
    throw Error(written.where, "IN looks for a single value; LIST_INTERSECT compares two lists");
  }
  return typing_.call(name, std::move(operands), written.where);
}

Expression Checker::checkBetween(const syntax::Expression& written, Scope& scope) {
  const auto bound = [&](Outcomes outcomes, const syntax::Expression& limit) {
    Expression value = check(written.operands[0], scope);
    return typing_.compare(std::move(value), outcomes, check(limit, scope), written.where);
  };
  Expression low = bound(kGreater | kEqual, written.operands[1]);
  Expression high = bound(kLess | kEqual, written.operands[2]);
  return uniform(Expression::Op::kAnd, operandsOf(std::move(low), std::move(high)), written.where);
}

Expression Checker::checkCall(const syntax::Expression& written, Scope& scope) {
  const Location& where = written.where;
  if (written.distinct || written.filter) {
    throw Error(where, "DISTINCT and FILTER go only with an aggregate");
  }
  if (equalsIgnoringCase(written.name, "NOW")) {
    if (!written.operands.empty()) throw Error(where, "NOW takes no arguments");
    return {.op = Expression::Op::kNow,
            .type = type::kTime,
            .timely = true,
            .label = "NOW()",
            .where = where};
  }
  if (equalsIgnoringCase(written.name, "COALESCE")) {
    if (written.operands.empty()) throw Error(where, "COALESCE needs at least one value");
    return uniform(Expression::Op::kCoalesce, checkOperands(written, scope), where);
  }
  const std::string_view name = functionNamed(written);
  Expressions arguments = checkOperands(written, scope);
  const bool picks = name == "LEAST" || name == "GREATEST";
  const bool orders = picks || name == "LIST_SORT" || name == "LIST_JOIN";
  for (const Expression& argument : arguments) {
    if (orders && !hasOrder(picks ? argument.type.kind : argument.type.item)) {
      throw Error(argument.where, fmt::format("{} cannot take {}", name, typeName(argument.type)));
    }
  }
  // In pairs, level by level, so that many arguments make no tall tree.
  while (picks && arguments.size() > 2) {
    Expressions fewer;
    for (std::size_t first = 0; first + 1 < arguments.size(); first += 2) {
      fewer.push_back(typing_.call(
          name, operandsOf(std::move(arguments[first]), std::move(arguments[first + 1])), where));
    }
    if (arguments.size() % 2 == 1) fewer.push_back(std::move(arguments.back()));
    arguments = std::move(fewer);
  }
  return typing_.call(name, std::move(arguments), where);
}

Expression Checker::checkCase(const syntax::Expression& written, Scope& scope) {
  const std::vector<syntax::Expression>& parts = written.operands;
  const bool has_subject = parts.size() % 2 == 0;
  Expression node{.op = Expression::Op::kCase, .where = written.where};
  node.operands.reserve(parts.size());
  std::vector<Expression*> results;
  for (std::size_t when = has_subject ? 1 : 0; when + 1 < parts.size(); when += 2) {
    if (has_subject) {
      Expression subject = check(parts[0], scope);
      node.operands.push_back(typing_.compare(std::move(subject), kEqual, check(parts[when], scope),
                                              parts[when].where));
    } else {
      node.operands.push_back(checkCondition(parts[when], scope));
    }
    results.push_back(&node.operands.emplace_back(check(parts[when + 1], scope)));
  }
  results.push_back(&node.operands.emplace_back(check(parts.back(), scope)));
  node.type = typing_.unify(results);
  return typing_.finish(std::move(node));
}

}  // namespace edge::rules::plan
