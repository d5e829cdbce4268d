#include "rules/syntax/grammar.h"

namespace edge::rules::syntax {
namespace {

std::optional<Repeat> acceptRepeat(Cursor& cursor) {
  if (cursor.accept("+")) return Repeat{1, Repeat::kUnlimited};
  if (cursor.accept("*")) return Repeat{0, Repeat::kUnlimited};
  if (cursor.accept("?")) return Repeat{0, 1};
  if (!cursor.accept("{")) return std::nullopt;
  Repeat repeat;
  repeat.least = repeat.most = cursor.expectCount(cursor.sees(",", 1) ? 0 : 1);
  if (cursor.accept(",")) {
    repeat.most =
        cursor.sees("}") ? Repeat::kUnlimited : cursor.expectCount(std::max(repeat.least, 1U));
  }
  cursor.expect("}");
  return repeat;
}

PatternNode parseStep(Cursor& cursor) {
  PatternNode step{PatternForm::kStep, cursor.here()};
  step.negated = cursor.accept("NOT");
  if (seesPattern(cursor)) {
    throw Error(step.where,
                "NOT takes one stream; make the inner pattern a rule, and name that rule here");
  }
  step.stream = cursor.expectName("the name of a stream");
  cursor.noteRead(step.stream);
  std::optional<Repeat> repeat = acceptRepeat(cursor);
  step.alias = cursor.acceptAlias().value_or(step.stream);
  cursor.accept("[ ]");
  if (!repeat) repeat = acceptRepeat(cursor);
  if (repeat && step.negated) throw Error(step.where, "a step with NOT cannot repeat");
  step.repeat = repeat.value_or(Repeat());
  return step;
}

PatternNode parseNode(Cursor& cursor) {
  if (!seesPattern(cursor)) return parseStep(cursor);
  const Cursor::Nesting nesting(cursor);
  PatternNode group{PatternForm::kSequence, cursor.here()};
  if (cursor.sees("AND")) group.form = PatternForm::kAll;
  if (cursor.sees("OR")) group.form = PatternForm::kEither;
  cursor.advance();
  cursor.expect("(");
  do {
    group.children.push_back(parseNode(cursor));
  } while (cursor.accept(","));
  cursor.expect(")");
  if (acceptRepeat(cursor)) {
    throw Error(group.where,
                "only one stream can repeat; make this pattern a rule, and repeat that rule");
  }
  return group;
}

void acceptSharedFields(Cursor& cursor, Pattern& pattern) {
  if (!pattern.by.empty() || !cursor.accept("BY")) return;
  do {
    pattern.by.push_back(cursor.expectName("a field that all the steps have"));
  } while (!cursor.sees(", UNNEST (") && cursor.accept(","));
}

}  // namespace

bool seesPattern(const Cursor& cursor) {
  return cursor.sees("SEQ (") || cursor.sees("AND (") || cursor.sees("OR (");
}

Pattern parsePattern(Cursor& cursor) {
  Pattern pattern{parseNode(cursor)};
  acceptSharedFields(cursor, pattern);
  if (!cursor.accept("WITHIN")) {
    cursor.failExpecting("WITHIN and a duration, which every pattern needs");
  }
  pattern.within = cursor.expectPositiveDuration();
  acceptSharedFields(cursor, pattern);
  if (cursor.accept("MATCH")) {
    if (cursor.accept("STRICT")) {
      pattern.selection = Selection::kStrict;
    } else if (cursor.accept("ANY")) {
      pattern.selection = Selection::kAny;
    } else if (!cursor.accept("NEXT")) {
      cursor.failExpecting("NEXT, STRICT or ANY");
    }
  }
  const Location where = cursor.here();
  pattern.consume = cursor.accept("CONSUME");
  if (pattern.consume && pattern.selection == Selection::kAny) {
    throw Error(where, "MATCH ANY uses each event in every way it can, so it cannot CONSUME");
  }
  return pattern;
}

}  // namespace edge::rules::syntax
