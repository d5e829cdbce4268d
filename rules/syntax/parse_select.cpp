#include <fmt/core.h>

#include <array>

#include "rules/syntax/grammar.h"

namespace edge::rules::syntax {
namespace {

struct JoinPhrase {
  std::string_view words;
  JoinKind kind;
};

constexpr std::array<JoinPhrase, 10> kJoinPhrases{{{"JOIN", JoinKind::kInner},
                                                   {"INNER JOIN", JoinKind::kInner},
                                                   {"LEFT JOIN", JoinKind::kLeft},
                                                   {"LEFT OUTER JOIN", JoinKind::kLeft},
                                                   {"RIGHT JOIN", JoinKind::kRight},
                                                   {"RIGHT OUTER JOIN", JoinKind::kRight},
                                                   {"FULL JOIN", JoinKind::kFull},
                                                   {"FULL OUTER JOIN", JoinKind::kFull},
                                                   {"ANTI JOIN", JoinKind::kAnti},
                                                   {"LEFT ANTI JOIN", JoinKind::kAnti}}};

void parseExtent(Cursor& cursor, WindowShape& shape) {
  if (cursor.accept("SESSION")) {
    shape.session_gap = cursor.expectPositiveDuration();
    return;
  }
  if (cursor.accept("ROWS")) shape.rows = cursor.expectCount(1);
  if (cursor.accept("RANGE")) shape.range = cursor.expectPositiveDuration();
  if (shape.rows == 0 && cursor.accept("ROWS")) shape.rows = cursor.expectCount(1);
  if (!shape.exists()) cursor.failExpecting("RANGE, ROWS or SESSION");
  if (!cursor.accept("SLIDE")) return;
  if (shape.rows == 0 || cursor.seesDuration()) {
    shape.slide = cursor.expectPositiveDuration();
  } else {
    shape.slide_rows = cursor.expectCount(1);
  }
}

std::optional<Window> acceptWindow(Cursor& cursor) {
  Window window{cursor.here()};
  if (!cursor.accept("[")) return std::nullopt;
  if (cursor.accept("PARTITION BY")) window.partition = parseExpressions(cursor);
  parseExtent(cursor, window.shape);
  cursor.expect("]");
  if (window.shape.slide > 0us && window.shape.range == 0us) {
    throw Error(window.where, "a window that slides by time needs a RANGE");
  }
  if (window.shape.slide > 0us && window.shape.range / window.shape.slide > kMostStepsInRange) {
    throw Error(window.where,
                fmt::format("a RANGE is at most {} times its SLIDE", kMostStepsInRange));
  }
  return window;
}

/// These may stand before the alias or after it.
void parseQualifiers(Cursor& cursor, Relation& relation) {
  if (!relation.window) relation.window = acceptWindow(cursor);
  if (!relation.as_of && cursor.accept("AS OF")) relation.as_of = parseExpression(cursor);
  if (cursor.peek(1).kind == Token::Kind::kNumber && cursor.accept("DELAY")) {
    relation.delay = cursor.expectPositiveDuration();
  }
}

Relation parseRelation(Cursor& cursor) {
  Relation relation;
  if (cursor.sees("UNNEST (")) {
    relation.name = cursor.expectName("UNNEST");
    cursor.expect("(");
    relation.unnest = parseExpression(cursor);
    cursor.expect(")");
    const std::optional<Name> alias = cursor.acceptAlias();
    if (!alias) cursor.failExpecting("a name for the list's items, as in UNNEST(epcs) AS epc");
    relation.alias = *alias;
    return relation;
  }
  if (cursor.sees("EVERY") && cursor.peek(1).kind == Token::Kind::kNumber) {
    relation.name = cursor.expectName("EVERY");
    relation.every = cursor.expectDuration();
    if (relation.every < 1s) throw Error(relation.name.where, "EVERY takes at least 1 SECOND");
    relation.alias = cursor.acceptAlias().value_or(relation.name);
    return relation;
  }
  if (cursor.sees("( SELECT")) {
    throw Error(cursor.here(), "make this SELECT a rule of its own, and name that rule here");
  }
  if (seesPattern(cursor)) throw Error(cursor.here(), "a pattern must come first, after FROM");
  relation.name = cursor.expectName("the name of a stream or a table");
  cursor.noteRead(relation.name);
  parseQualifiers(cursor, relation);
  relation.alias = cursor.acceptAlias().value_or(relation.name);
  parseQualifiers(cursor, relation);
  return relation;
}

std::optional<Relation> acceptJoin(Cursor& cursor) {
  if (cursor.accept(",") || cursor.accept("CROSS JOIN")) return parseRelation(cursor);
  for (const auto& [words, kind] : kJoinPhrases) {
    if (!cursor.accept(words)) continue;
    Relation relation = parseRelation(cursor);
    relation.join = kind;
    if (!relation.unnest || cursor.sees("ON")) {
      cursor.expect("ON");
      relation.on = parseExpression(cursor);
    }
    return relation;
  }
  return std::nullopt;
}

SelectItem parseItem(Cursor& cursor) {
  const Location where = cursor.here();
  if (cursor.accept("*")) return {{Expression::Form::kStar, where}};
  Expression value = parseExpression(cursor);
  return {std::move(value), cursor.acceptAlias()};
}

Alarm parseAlarm(Cursor& cursor) {
  Alarm alarm{parseExpression(cursor)};
  if (cursor.accept("FOR")) alarm.sustained = cursor.expectPositiveDuration();
  if (cursor.accept("CLEAR WHEN")) alarm.clear = parseExpression(cursor);
  return alarm;
}

}  // namespace

Select parseSelect(Cursor& cursor) {
  Select select{cursor.here()};
  cursor.expect("SELECT");
  select.distinct = cursor.accept("DISTINCT");
  do {
    select.items.push_back(parseItem(cursor));
  } while (cursor.accept(","));
  cursor.expect("FROM");
  if (seesPattern(cursor)) {
    select.pattern = parsePattern(cursor);
  } else {
    select.relations.push_back(parseRelation(cursor));
  }
  while (auto relation = acceptJoin(cursor)) select.relations.push_back(std::move(*relation));
  if (cursor.accept("WHERE")) select.condition = parseExpression(cursor);
  if (cursor.accept("GROUP BY")) {
    select.group_by = cursor.accept("( )") ? std::vector<Expression>() : parseExpressions(cursor);
  }
  if (cursor.accept("HAVING")) select.having = parseExpression(cursor);
  if (cursor.accept("RAISE WHEN")) select.alarm = parseAlarm(cursor);
  if (cursor.sees("ORDER BY")) {
    throw Error(cursor.here(), "there is no ORDER BY: rows come in order of time");
  }
  return select;
}

}  // namespace edge::rules::syntax
