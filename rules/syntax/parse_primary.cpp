#include <fmt/core.h>

#include <set>

#include "core/text.h"
#include "rules/syntax/grammar.h"

namespace edge::rules::syntax {
namespace {

using Form = Expression::Form;

Expression literal(const Location& where, Value value) {
  return {.form = Form::kLiteral, .where = where, .literal = std::move(value)};
}

Expression parseSubquery(Cursor& cursor, const Location& where, SubqueryKind kind) {
  // So that a tall expression cannot stand on another through a subquery, level after level.
  constexpr int kSubqueryHeight = kTallestExpression - 20;
  const Cursor::Nesting nesting(cursor);
  Expression node{.form = Form::kSubquery, .where = where, .height = kSubqueryHeight};
  node.subquery_kind = kind;
  cursor.expect("(");
  node.subquery = std::make_shared<Select>(parseSelect(cursor));
  cursor.expect(")");
  return node;
}

Expression parseCase(Cursor& cursor, const Location& where) {
  Expression node{Form::kCase, where};
  if (!cursor.sees("WHEN")) node.operands.push_back(parseExpression(cursor));
  cursor.expect("WHEN");
  do {
    node.operands.push_back(parseExpression(cursor));
    cursor.expect("THEN");
    node.operands.push_back(parseExpression(cursor));
  } while (cursor.accept("WHEN"));
  node.operands.push_back(cursor.accept("ELSE") ? parseExpression(cursor) : literal(where, {}));
  cursor.expect("END");
  return measured(std::move(node));
}

Expression parseCast(Cursor& cursor, const Location& where) {
  Expression node{Form::kCast, where};
  node.operands.push_back(parseExpression(cursor));
  cursor.expect("AS");
  node.type = cursor.expectType();
  cursor.expect(")");
  return measured(std::move(node));
}

Expression parseList(Cursor& cursor, const Location& where) {
  Expression node{Form::kList, where};
  while (!cursor.accept("]")) {
    node.operands.push_back(parseExpression(cursor));
    if (!cursor.sees("]") && !cursor.accept(",")) cursor.failExpecting("',' or ']'");
  }
  return measured(std::move(node));
}

Expression parseObject(Cursor& cursor, const Location& where) {
  Expression node{Form::kObject, where};
  std::set<std::string> seen;
  while (!cursor.accept("}")) {
    const Name& key = node.keys.emplace_back(parseKey(cursor));
    if (!seen.insert(key.text).second) throw Error(key.where, quote(key.text) + " is given twice");
    cursor.expect(":");
    node.operands.push_back(parseExpression(cursor));
    if (!cursor.sees("}") && !cursor.accept(",")) cursor.failExpecting("',' or '}'");
  }
  return measured(std::move(node));
}

Expression parseCall(Cursor& cursor, const Name& name) {
  Expression node{Form::kCall, name.where, name.text};
  if (equalsIgnoringCase(name.text, "EXTRACT")) {
    throw Error(name.where,
                "there is no EXTRACT; write HOUR(time), MINUTE(time), WEEKDAY(time) or DATE(time)");
  }
  node.distinct = cursor.accept("DISTINCT");
  if (cursor.sees("*")) {
    node.operands.push_back({Form::kStar, cursor.here()});
    cursor.advance();
  } else if (!cursor.sees(")")) {
    node.operands = parseExpressions(cursor);
  }
  cursor.expect(")");
  if (cursor.sees("OVER (")) {
    throw Error(cursor.here(),
                "there is no OVER; the window follows the stream, as in PREVIOUS(value) "
                "FROM sample [PARTITION BY sensor ROWS 2]");
  }
  if (cursor.accept("FILTER (")) {
    cursor.expect("WHERE");
    node.filter = std::make_shared<Expression>(parseExpression(cursor));
    node.height = node.filter->height + 1;
    cursor.expect(")");
  }
  return measured(std::move(node));
}

Expression parseNameOrCall(Cursor& cursor) {
  const bool quoted = cursor.peek().kind == Token::Kind::kQuotedName;
  const Name first = cursor.expectName("a value");
  if (cursor.accept("(")) return parseCall(cursor, first);
  Expression node{.form = Form::kName, .where = first.where, .name = first.text, .quoted = quoted};
  if (!cursor.accept(".")) return node;
  node.qualifier = first.text;
  if (cursor.accept("*")) {
    node.form = Form::kStar;
  } else {
    node.name = parseKey(cursor).text;
  }
  return node;
}

}  // namespace

Name parseKey(Cursor& cursor) {
  using enum Token::Kind;
  const Token::Kind kind = cursor.peek().kind;
  if (kind != kWord && kind != kQuotedName && kind != kText) cursor.failExpecting("a name");
  Location where = cursor.here();
  return {cursor.advance().text, std::move(where)};
}

Expression parsePrimary(Cursor& cursor) {
  const Location where = cursor.here();
  if (cursor.seesDuration()) return literal(where, Value::ofDuration(cursor.expectDuration()));
  if (cursor.peek().kind == Token::Kind::kNumber) return literal(where, cursor.expectNumber());
  if (cursor.peek().kind == Token::Kind::kText) {
    return literal(where, Value::ofText(cursor.advance().text));
  }
  if (cursor.accept("NULL")) return literal(where, {});
  if (cursor.accept("TRUE")) return literal(where, Value::ofBoolean(true));
  if (cursor.accept("FALSE")) return literal(where, Value::ofBoolean(false));
  if (cursor.accept("CASE")) return parseCase(cursor, where);
  if (cursor.accept("[")) return parseList(cursor, where);
  if (cursor.accept("{")) return parseObject(cursor, where);
  if (cursor.sees("CAST (") && cursor.accept("CAST (")) return parseCast(cursor, where);
  if (cursor.sees("( SELECT")) return parseSubquery(cursor, where, SubqueryKind::kScalar);
  if (cursor.sees("EXISTS (") || cursor.sees("LIST ( SELECT")) {
    const SubqueryKind kind = cursor.sees("LIST") ? SubqueryKind::kList : SubqueryKind::kExists;
    cursor.advance();
    return parseSubquery(cursor, where, kind);
  }
  if (!cursor.accept("(")) return parseNameOrCall(cursor);
  Expression inner = parseExpression(cursor);
  cursor.expect(")");
  return inner;
}

}  // namespace edge::rules::syntax
