#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/schema.h"
#include "core/value.h"
#include "rules/limits.h"
#include "rules/vocabulary.h"

/// Rules as they are written: no name is resolved and no type is known.
namespace edge::rules::syntax {

struct Name {
  std::string text;
  Location where;
};

struct Select;

struct Expression {
  enum class Form {
    kLiteral,
    /// `name` or `qualifier.name`.
    kName,
    /// `*` or `qualifier.*`.
    kStar,
    /// `name` is a symbol, or upper-case words such as "IS NULL". AND and OR take many operands.
    kOperator,
    kCall,
    kCast,
    /// Pairs of WHEN and THEN, then ELSE. A `CASE x WHEN` has x before them.
    kCase,
    kList,
    kObject,
    kSubquery,
  };

  Form form = Form::kLiteral;
  Location where;
  std::string name;
  std::vector<Expression> operands;
  std::string qualifier;
  Value literal;
  /// The name was written between double quotes.
  bool quoted = false;
  /// The levels of operands below it, and its own.
  int height = 1;
  /// Of a cast.
  Type type;
  /// Of an object, one for each operand.
  std::vector<Name> keys;
  /// Of a call: `f(DISTINCT x) FILTER (WHERE filter)`.
  bool distinct = false;
  std::shared_ptr<const Expression> filter;
  SubqueryKind subquery_kind = SubqueryKind::kScalar;
  std::shared_ptr<const Select> subquery;
};

struct Window {
  Location where;
  WindowShape shape;
  std::vector<Expression> partition;
};

/// A stream, a table, an unfolded list or the clock, after FROM or JOIN.
struct Relation {
  Name name;
  /// The name again when no alias is written.
  Name alias;
  std::optional<Window> window;
  std::optional<Expression> as_of;
  std::optional<Expression> unnest;
  Duration every{};
  Duration delay{};
  JoinKind join = JoinKind::kInner;
  std::optional<Expression> on;
};

struct PatternNode {
  PatternForm form = PatternForm::kStep;
  Location where;
  std::vector<PatternNode> children;
  Name stream;
  Name alias;
  bool negated = false;
  Repeat repeat;
};

struct Pattern {
  PatternNode root;
  std::vector<Name> by;
  Duration within{};
  Selection selection = Selection::kNext;
  bool consume = false;
};

struct SelectItem {
  Expression value;
  std::optional<Name> alias;
};

struct Alarm {
  Expression raise;
  Duration sustained{};
  std::optional<Expression> clear;
};

struct Select {
  Location where;
  bool distinct = false;
  std::vector<SelectItem> items;
  /// When there is one, it comes before all the relations.
  std::optional<Pattern> pattern;
  std::vector<Relation> relations;
  std::optional<Expression> condition;
  std::optional<std::vector<Expression>> group_by;
  std::optional<Expression> having;
  std::optional<Alarm> alarm;
};

struct Argument {
  Name name;
  Expression value;
};

struct Action {
  ActionKind kind = ActionKind::kEmit;
  Name target;
  std::vector<Argument> arguments;
  std::optional<Expression> when;
};

struct Rule {
  Name name;
  std::size_t memory = kDefaultRuleMemory;
  /// More than one for a UNION.
  std::vector<Select> selects;
  bool union_drops_duplicates = false;
  std::vector<Action> actions;
  /// Every stream or table that it reads, subqueries included.
  std::vector<Name> reads;
  std::string text;
  /// See Cursor::takeWording().
  std::string query_wording;
  std::string actions_wording;
};

struct Column {
  Name name;
  Type type;
  bool required = false;
};

/// Of a stream or a table.
struct Declaration {
  Name name;
  std::vector<Column> columns;
  std::vector<Name> key;
  std::optional<Name> file;
  Duration history = kDefaultTableHistory;
  std::size_t memory = kDefaultTableMemory;
};

struct Script {
  std::vector<Declaration> streams;
  std::vector<Declaration> tables;
  std::vector<Rule> rules;
};

}  // namespace edge::rules::syntax
