#include <fmt/core.h>

#include <algorithm>

#include "rules/syntax/grammar.h"

namespace edge::rules::syntax {
namespace {

using Production = Expression (*)(Cursor&);

template <typename... Operands>
Expression operation(std::string_view name, const Location& where, Operands... operands) {
  Expression node{Expression::Form::kOperator, where, std::string(name)};
  (node.operands.push_back(std::move(operands)), ...);
  return measured(std::move(node));
}

Expression negatedIf(bool negated, Expression node) {
  if (!negated) return node;
  const Location where = node.where;
  return operation("NOT", where, std::move(node));
}

Expression parseLeftToRight(Cursor& cursor, std::initializer_list<std::string_view> symbols,
                            Production operand) {
  Expression left = operand(cursor);
  while (true) {
    const auto* symbol = std::ranges::find_if(symbols, [&](auto it) { return cursor.sees(it); });
    if (symbol == symbols.end()) return left;
    const Location where = cursor.here();
    cursor.advance();
    left = operation(*symbol, where, std::move(left), operand(cursor));
  }
}

Expression parseSigned(Cursor& cursor) {
  if (!cursor.sees("-") && !cursor.sees("+")) return parsePrimary(cursor);
  const Cursor::Nesting nesting(cursor);
  const Location where = cursor.here();
  if (cursor.advance().text == "+") return parseSigned(cursor);
  return operation("-", where, parseSigned(cursor));
}

Expression parseProduct(Cursor& cursor) {
  return parseLeftToRight(cursor, {"*", "/", "%"}, parseSigned);
}
Expression parseSum(Cursor& cursor) { return parseLeftToRight(cursor, {"+", "-"}, parseProduct); }
Expression parseJoinedText(Cursor& cursor) { return parseLeftToRight(cursor, {"||"}, parseSum); }

/// What follows IN: `(a, b)`, a subquery, or any list.
Expression parseCandidates(Cursor& cursor) {
  if (cursor.sees("( SELECT")) {
    Expression subquery = parsePrimary(cursor);
    subquery.subquery_kind = SubqueryKind::kList;
    return subquery;
  }
  Expression list{Expression::Form::kList, cursor.here()};
  if (!cursor.accept("(")) return parseJoinedText(cursor);
  list.operands = parseExpressions(cursor);
  cursor.expect(")");
  return measured(std::move(list));
}

Expression parseIs(Cursor& cursor, const Location& where, Expression left) {
  const bool negated = cursor.accept("NOT");
  if (cursor.accept("NULL")) {
    return negatedIf(negated, operation("IS NULL", where, std::move(left)));
  }
  if (cursor.sees("TRUE") || cursor.sees("FALSE")) {
    return negatedIf(!negated,
                     operation("IS DISTINCT FROM", where, std::move(left), parsePrimary(cursor)));
  }
  if (!cursor.accept("DISTINCT FROM")) cursor.failExpecting("NULL, TRUE, FALSE or DISTINCT FROM");
  return negatedIf(negated,
                   operation("IS DISTINCT FROM", where, std::move(left), parseJoinedText(cursor)));
}

Expression parseComparison(Cursor& cursor) {
  Expression left = parseJoinedText(cursor);
  const Location where = cursor.here();
  for (const std::string_view symbol : {"=", "<>", "!=", "<", "<=", ">", ">="}) {
    if (!cursor.accept(symbol)) continue;
    return operation(symbol == "!=" ? "<>" : symbol, where, std::move(left),
                     parseJoinedText(cursor));
  }
  if (cursor.accept("IS")) return parseIs(cursor, where, std::move(left));
  const bool negated = cursor.accept("NOT");
  if (cursor.accept("IN")) {
    return negatedIf(negated, operation("IN", where, std::move(left), parseCandidates(cursor)));
  }
  if (cursor.accept("LIKE")) {
    Expression like = operation("LIKE", where, std::move(left), parseJoinedText(cursor));
    if (cursor.accept("ESCAPE")) like.operands.push_back(parsePrimary(cursor));
    return negatedIf(negated, measured(std::move(like)));
  }
  if (cursor.accept("BETWEEN")) {
    Expression low = parseJoinedText(cursor);
    cursor.expect("AND");
    return negatedIf(negated, operation("BETWEEN", where, std::move(left), std::move(low),
                                        parseJoinedText(cursor)));
  }
  if (negated) cursor.failExpecting("IN, LIKE or BETWEEN after NOT");
  return left;
}

Expression parseChain(Cursor& cursor, std::string_view word, Production operand) {
  Expression first = operand(cursor);
  if (!cursor.accept(word)) return first;
  const Location where = first.where;
  Expression chain = operation(word, where, std::move(first));
  do {
    chain.operands.push_back(operand(cursor));
  } while (cursor.accept(word));
  return measured(std::move(chain));
}

Expression parseConjunction(Cursor& cursor) { return parseChain(cursor, "AND", parseTerm); }

}  // namespace

Expression measured(Expression node) {
  for (const Expression& operand : node.operands) {
    node.height = std::max(node.height, operand.height + 1);
  }
  if (node.height > kTallestExpression) {
    throw Error(node.where,
                fmt::format("an expression chains at most {} operations", kTallestExpression));
  }
  return node;
}

Expression parseTerm(Cursor& cursor) {
  if (!cursor.sees("NOT")) return parseComparison(cursor);
  const Cursor::Nesting nesting(cursor);
  const Location where = cursor.here();
  cursor.advance();
  return operation("NOT", where, parseTerm(cursor));
}

Expression parseExpression(Cursor& cursor) {
  const Cursor::Nesting nesting(cursor);
  return parseChain(cursor, "OR", parseConjunction);
}

std::vector<Expression> parseExpressions(Cursor& cursor) {
  std::vector<Expression> expressions;
  do {
    expressions.push_back(parseExpression(cursor));
  } while (cursor.accept(","));
  return expressions;
}

}  // namespace edge::rules::syntax
