#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/value.h"

/// Rules as data, which can be both printed as SQL for the engine and evaluated directly. Nothing
/// here comes from rules/, so the two cannot share a mistake.
namespace edge::reference {

/// Every stream, table and rule has these columns, so anything can read anything.
enum Column : std::size_t { kId, kK, kN, kX, kTag, kItems, kColumnCount };
inline constexpr std::array<const char*, kColumnCount> kColumnNames{"id", "k",   "n",
                                                                    "x",  "tag", "items"};

using Values = std::vector<Value>;

/// An event, a table's row, or a list's item.
struct Row {
  /// The stream or the rule; "" for what is no event.
  std::string stream;
  Values fields = Values(kColumnCount);
  Time time;
  Time start;
  Time end;
  bool uncertain = false;
  /// Counts events as they come, from 1.
  int serial = 0;
};
using Rows = std::vector<const Row*>;

/// A row for each source of a SELECT, or null. Source 2 has the alias `s2`.
using Slot = std::size_t;
inline constexpr Slot kSlots = 10;
using Tuple = std::array<const Row*, kSlots>;

/// In Term::named, NOW() counts as a source of its own.
inline constexpr unsigned kNamesThePresent = 1U << kSlots;

/// All that has happened, as one rule knows it.
struct Past;

/// What a Term is evaluated in.
struct Scope {
  const Past* past = nullptr;
  Tuple row{};
  /// What aggregates cover. In a pattern, each event taken has a Tuple to itself.
  std::span<const Tuple> group;
  /// True when the row is for a step of a SLIDE by time.
  bool at_step = false;
};

/// An expression: its text and its meaning.
struct Term {
  std::string sql;
  std::function<Value(const Scope&)> value;
  /// A bit for each Slot whose fields it names, and for each whose events it aggregates.
  unsigned named = 0;
  unsigned aggregated = 0;

  bool holds(const Scope& scope) const { return value(scope) == Value::ofBoolean(true); }
};
using Terms = std::vector<Term>;

/// Zero is "not given".
struct Window {
  Duration range{};
  int rows = 0;
  Duration slide{};
  int slide_rows = 0;
  Duration session{};
  Terms partition;

  bool exists() const { return range > 0s || rows > 0 || session > 0s; }
};

enum class Join { kInner, kLeft, kRight, kFull, kAnti };

/// A stream, a table or an unfolded list. A list's items are in the column kN.
struct Relation {
  Slot slot = 0;
  std::string name;
  std::optional<Term> list;
  Window window;
  Duration delay{};
  std::optional<Term> as_of;
  Join join = Join::kInner;
  Terms on;
};

/// A pattern's step, or a form with its parts.
struct Node {
  enum class Form { kStep, kNot, kSeq, kAnd, kOr };
  static constexpr int kUnlimited = 1'000'000;

  Form form = Form::kStep;
  Slot slot = 0;
  std::string stream;
  int least = 1;
  int most = 1;
  std::vector<Node> parts;
};

struct Pattern {
  enum class Match { kNext, kStrict, kAny };

  Node root;
  std::vector<Column> by;
  Duration within{};
  Match match = Match::kNext;
  bool consume = false;
};

struct Alarm {
  Term raise;
  Duration sustained{};
  std::optional<Term> clear;
};

struct Select {
  bool distinct = false;
  /// One for each Column, and then any number more.
  Terms items;
  std::optional<Pattern> pattern;
  std::vector<Relation> from;
  Terms where;
  /// Empty for `GROUP BY ()`.
  std::optional<Terms> group_by;
  std::optional<Term> having;
  std::optional<Alarm> alarm;
  /// True when it has an aggregate.
  bool aggregates = false;
};

/// Inserts the rule's row, or deletes the rows that share its value in one column.
struct Write {
  std::string table;
  std::optional<Column> delete_by;
};

struct Rule {
  std::string name;
  std::vector<Select> selects;
  bool union_all = true;
  std::optional<Write> write;
  /// The streams and rules that it names.
  std::vector<std::string> reads;
  /// True when the language promises no order for its rows of one moment.
  bool unordered = false;
  /// True when an uncertain event that it only looks at may make a row uncertain.
  bool spreads_doubt = false;
};

struct Table {
  std::string name;
  std::vector<Column> key;
};

/// A line of a recording: an event, a change to a table, or only the passing of time.
struct Input {
  enum class What { kEvent, kUpsert, kDelete, kReplace, kWait };

  What what = What::kEvent;
  /// Its `stream` names the table for a change.
  Row row;
  std::vector<Values> rows;
  /// The value of `k` in the rows to remove.
  std::optional<Value> where;
};

/// One trial. All its times and durations are whole seconds.
struct Site {
  std::vector<std::string> streams;
  std::vector<Table> tables;
  std::vector<Rule> rules;
  std::vector<Input> inputs;
};

}  // namespace edge::reference
