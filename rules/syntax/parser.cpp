#include "rules/syntax/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "core/text.h"
#include "rules/syntax/grammar.h"

namespace edge::rules::syntax {
namespace {

Name parseCreatedName(Cursor& cursor) {
  Name name = cursor.expectName("a name");
  if (cursor.sees("-")) {
    throw Error(name.where, "a name with a hyphen must stand between double quotes; or use _");
  }
  if (!isPublishableName(name.text)) {
    throw Error(name.where, "this name is published, so it must be at most 64 of A-Z a-z 0-9 _ -");
  }
  return name;
}

std::size_t parseMemory(Cursor& cursor) {
  // What a 32-bit board can address.
  constexpr std::uint64_t kMostBytes = std::uint64_t{3} << 30;
  const Location where = cursor.here();
  std::uint64_t bytes = cursor.expectCount(1);
  if (cursor.accept("KB")) {
    bytes <<= 10;
  } else if (cursor.accept("MB")) {
    bytes <<= 20;
  } else if (cursor.accept("GB")) {
    bytes <<= 30;
  } else {
    cursor.failExpecting("KB, MB or GB");
  }
  if (bytes > kMostBytes) throw Error(where, "MEMORY is at most 3 GB");
  return static_cast<std::size_t>(bytes);
}

void parseColumn(Cursor& cursor, Declaration& declaration) {
  const Location where = cursor.here();
  const auto start_key = [&] {
    if (declaration.key.empty()) return;
    throw Error(where, "there is a key already; write PRIMARY KEY (a, b) for one of two columns");
  };
  if (cursor.accept("PRIMARY KEY (")) {
    start_key();
    do {
      declaration.key.push_back(cursor.expectName("a column"));
    } while (cursor.accept(","));
    cursor.expect(")");
    return;
  }
  Column column{cursor.expectName("a column"), cursor.expectType(), cursor.accept("NOT NULL")};
  if (cursor.accept("PRIMARY KEY")) {
    start_key();
    declaration.key.push_back(column.name);
    cursor.accept("NOT NULL");
  }
  declaration.columns.push_back(std::move(column));
}

Declaration parseDeclaration(Cursor& cursor) {
  Declaration declaration{parseCreatedName(cursor)};
  cursor.expect("(");
  do {
    parseColumn(cursor, declaration);
  } while (cursor.accept(","));
  cursor.expect(")");
  return declaration;
}

Declaration parseTable(Cursor& cursor) {
  Declaration table = parseDeclaration(cursor);
  while (true) {
    if (cursor.accept("FROM")) {
      if (cursor.peek().kind != Token::Kind::kText) cursor.failExpecting("a file name in quotes");
      table.file = parseKey(cursor);
    } else if (cursor.accept("HISTORY")) {
      table.history = cursor.expectPositiveDuration();
    } else if (cursor.accept("MEMORY")) {
      table.memory = parseMemory(cursor);
    } else {
      return table;
    }
  }
}

Argument parseArgument(Cursor& cursor, Expression (*parse_value)(Cursor&)) {
  Name name = parseKey(cursor);
  if (cursor.sees(":") && cursor.sees("=", 2)) {
    throw Error(name.where, "a name with a prefix must stand between double quotes");
  }
  cursor.expect("=");
  return {std::move(name), parse_value(cursor)};
}

std::optional<Action> acceptAction(Cursor& cursor) {
  Action action;
  if (cursor.accept("DELETE FROM")) {
    action = {ActionKind::kDelete, cursor.expectName("a table")};
    cursor.expect("WHERE");
    do {
      action.arguments.push_back(parseArgument(cursor, parseTerm));
    } while (cursor.accept("AND"));
  } else {
    if (cursor.accept("INSERT INTO")) {
      action = {ActionKind::kInsert, cursor.expectName("a table")};
    } else if (cursor.accept("EMIT")) {
      action = {ActionKind::kEmit, cursor.expectName("what to emit, such as Alert")};
    } else {
      return std::nullopt;
    }
    for (const bool open = cursor.accept("("); open && !cursor.accept(")");) {
      action.arguments.push_back(parseArgument(cursor, parseExpression));
      if (!cursor.sees(")") && !cursor.accept(",")) cursor.failExpecting("',' or ')'");
    }
  }
  if (cursor.accept("WHEN")) action.when = parseExpression(cursor);
  return action;
}

Rule parseRuleBody(Cursor& cursor, Rule rule) {
  rule.selects.push_back(parseSelect(cursor));
  for (Location where = cursor.here(); cursor.accept("UNION"); where = cursor.here()) {
    const bool drops_duplicates = !cursor.accept("ALL");
    if (rule.selects.size() > 1 && drops_duplicates != rule.union_drops_duplicates) {
      throw Error(where, "one rule cannot have both UNION and UNION ALL");
    }
    rule.union_drops_duplicates = drops_duplicates;
    rule.selects.push_back(parseSelect(cursor));
  }
  rule.query_wording = cursor.takeWording();
  while (auto action = acceptAction(cursor)) rule.actions.push_back(std::move(*action));
  rule.actions_wording = cursor.takeWording();
  rule.text = cursor.written();
  rule.reads = cursor.takeReads();
  return rule;
}

Rule parseRule(Cursor& cursor) {
  Rule rule{parseCreatedName(cursor)};
  if (cursor.accept("MEMORY")) rule.memory = parseMemory(cursor);
  cursor.expect("AS");
  return parseRuleBody(cursor, std::move(rule));
}

void parseStatement(Cursor& cursor, Script& script) {
  if (script.streams.size() + script.tables.size() + script.rules.size() == kMostStatements) {
    throw Error(cursor.here(), fmt::format("a site has at most {} statements", kMostStatements));
  }
  if (cursor.sees("SELECT")) {
    throw Error(cursor.here(), "a rule needs a name: write CREATE RULE name AS before SELECT");
  }
  cursor.expect("CREATE");
  if (cursor.accept("RULE")) {
    script.rules.push_back(parseRule(cursor));
  } else if (cursor.accept("STREAM")) {
    script.streams.push_back(parseDeclaration(cursor));
  } else if (cursor.accept("TABLE")) {
    script.tables.push_back(parseTable(cursor));
  } else {
    cursor.failExpecting("RULE, STREAM or TABLE");
  }
  if (!cursor.atEnd()) cursor.failExpecting("';'");
}

auto isCalled(std::string name) {
  return
      [name = std::move(name)](const auto& it) { return equalsIgnoringCase(it.name.text, name); };
}

std::string unusedName(const Script& script) {
  std::string name = "query";
  while (std::ranges::any_of(script.rules, isCalled(name)) ||
         std::ranges::any_of(script.streams, isCalled(name)) ||
         std::ranges::any_of(script.tables, isCalled(name))) {
    name += '_';
  }
  return name;
}

}  // namespace

std::string addDraft(const std::shared_ptr<const Source>& draft, Script& script) {
  Script added;
  for (Lexer lexer(draft); !lexer.finished();) {
    Cursor cursor(draft, lexer.nextStatement());
    if (cursor.sees("SELECT")) {
      added.rules.push_back(parseRuleBody(cursor, {{unusedName(script), cursor.here()}}));
      if (!cursor.atEnd()) cursor.failExpecting("';'");
    } else if (!cursor.atEnd()) {
      parseStatement(cursor, added);
    }
  }
  for (const auto* declarations : {&added.streams, &added.tables}) {
    if (declarations->empty()) continue;
    throw Error(declarations->front().name.where, "a query can declare no stream or table");
  }
  if (added.rules.empty()) throw Error("the query is empty: give a SELECT, or a CREATE RULE");
  const std::string last = added.rules.back().name.text;
  for (const Rule& rule : added.rules) std::erase_if(script.rules, isCalled(rule.name.text));
  std::ranges::move(added.rules, std::back_inserter(script.rules));
  return last;
}

Script parse(std::span<const std::shared_ptr<const Source>> files) {
  Script script;
  for (const auto& file : files) {
    for (Lexer lexer(file); !lexer.finished();) {
      Cursor cursor(file, lexer.nextStatement());
      if (!cursor.atEnd()) parseStatement(cursor, script);
    }
  }
  return script;
}

}  // namespace edge::rules::syntax
