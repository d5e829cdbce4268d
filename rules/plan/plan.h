#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/emit.h"
#include "rules/expression/expression.h"
#include "rules/plan/pattern_plan.h"
#include "rules/state/accumulator.h"
#include "rules/state/row_store.h"
#include "rules/vocabulary.h"

/// What the rules mean, with every name resolved and every condition in its place. It holds no
/// state: operators are built from it, and `explain` prints it.
namespace edge::rules::plan {

enum class TableId : std::size_t {};
inline constexpr TableId kPresence{0};
inline constexpr TableId kStays{1};
inline constexpr TableId kContents{2};

struct Table {
  Schema schema;
  /// Every column, when none is declared to be the key.
  Columns key;
  Duration history{};
  std::size_t memory = 0;
  bool writable = true;
  /// A built-in one whose name the user has taken.
  bool hidden = false;
  bool is_read = false;
  bool looked_back = false;
  /// The streams that its rows come from.
  std::vector<StreamId> feeds;
  /// Of its CSV file, if it has one.
  std::string path;
  Location path_where;
  bool has_declared_key = false;
};

/// What fills one slot.
struct Source {
  enum class Kind { kComputed, kStream, kTable, kList, kClock };

  Kind kind = Kind::kComputed;
  std::string alias;
  Location where;
  const Schema* schema = nullptr;
  /// By field: whether any expression reads it, so that a window must keep it.
  std::vector<std::uint8_t> used;

  StreamId stream{};
  WindowShape window;
  Expressions partition;
  Duration delay{};
  /// Terms that need only the event, and so are checked before the rule is troubled with it.
  Expressions filter;

  TableId table{};
  std::optional<Expression> as_of;

  std::optional<Expression> list;

  /// Of a clock.
  Duration period{};
};

/// A search of one source for the rows that go with those found so far.
struct Probe {
  /// What the rows are wanted for, which tells when a silent stream casts doubt on the answer.
  enum class Use { kRows, kExistence, kSummary };

  Slot slot = 0;
  /// kInner, kLeft or kAnti.
  JoinKind kind = JoinKind::kInner;
  Use use = Use::kRows;
  /// The index to use, and a value for each of its columns.
  Columns columns;
  Expressions keys;
  /// What else a match must meet.
  Expressions on;
  /// Terms of WHERE that an outer join's row must meet, matched or not.
  Expressions after;
};

struct Aggregate {
  AggregateShape shape;
  Expression argument;
  std::optional<Expression> filter;
  std::string label;

  /// COUNT(*), which needs no accumulator.
  bool countsRows() const { return isCountOfAll() && !filter; }
  /// COUNT(*), with or without a FILTER.
  bool isCountOfAll() const {
    return shape.kind == AggregateKind::kCount && !shape.distinct && !argument.constant.isNull();
  }
};

struct Grouping {
  Expressions keys;
  std::vector<Aggregate> aggregates;
  /// Where the aggregates' results go.
  Slot slot = 0;
  /// The sources that are read outside any aggregate, from the group's latest row.
  Slots latest = 0;
};

/// Rows from probes, perhaps grouped: what a SELECT and a subquery have in common.
struct Query {
  /// Checked before the first probe.
  Expressions before;
  std::vector<Probe> probes;
  std::optional<Grouping> grouping;
  Expressions having;
};

struct Subquery : Query {
  /// In Frame::nested.
  std::uint32_t position = 0;
  SubqueryKind kind = SubqueryKind::kScalar;
  bool distinct = false;
  Expression item;
};

/// An aggregate of the events of a pattern's step.
struct Fold {
  std::uint32_t position = 0;
  Slot slot = 0;
  Aggregate aggregate;
};

/// Streams of which each can give rows.
struct StreamJoin {
  struct Side {
    Slot slot = 0;
    /// Of the other sides.
    std::vector<Probe> probes;
    /// An event that matched nothing gives a row when it leaves.
    bool preserved = false;
  };

  JoinKind kind = JoinKind::kInner;
  std::vector<Side> sides;
};

struct Alarm {
  Expression raise;
  Duration sustained{};
  std::optional<Expression> clear;
  /// As Select::rests_on_silence, for the row that clears it.
  bool clearing_rests_on_silence = false;
};

/// The slot of a rule's finished row, and that of its first stream or step.
inline constexpr Slot kResultSlot = 0;
inline constexpr Slot kFirstSlot = 1;

/// Its rows begin with a pattern, a join of streams, or else the stream in kFirstSlot.
struct Select : Query {
  std::deque<Source> sources;
  std::optional<Pattern> pattern;
  std::optional<StreamJoin> join;
  std::vector<Subquery> subqueries;
  std::vector<Fold> folds;
  std::optional<Alarm> alarm;
  /// The rule's columns, and after them what only its actions read.
  Expressions columns;
  std::optional<Expression> start;
  std::optional<Expression> end;
  /// For how long a row hides its duplicates, if it does.
  std::optional<Duration> distinct;
  /// Of the rows of its lists and its clock.
  std::deque<Schema> item_schemas;

  /// The window that its groups live in. Without one they last for one event.
  WindowShape groupWindow() const {
    return pattern || join ? WindowShape() : sources[kFirstSlot].window;
  }
  Removal removal = Removal::kNever;
  /// What the row of a group says could be untrue if events were missing from its window.
  bool rests_on_silence = false;
};

/// Its expressions read only kResultSlot.
struct Action {
  ActionKind kind = ActionKind::kEmit;
  Expressions arguments;
  std::optional<Expression> when;
  EmitClause clause;
  TableId table{};
  /// One for each argument.
  Columns columns;
};

/// What a rule's state is made from, through the rules that feed it.
struct Lineage {
  /// Two rules with the same give the same rows.
  std::uint64_t rows_fingerprint = 0;
  /// Two rules with the same can take over each other's state.
  std::uint64_t state_fingerprint = 0;
  /// For how long an event matters to the rule itself. An hour stands in for what has no limit.
  Duration span{};
  /// How much history makes its state and that of the rules that feed it, if that has a limit.
  std::optional<Duration> reach;
  bool rests_on_reads = false;
};

struct Rule {
  StreamId stream{};
  Location where;
  std::size_t memory = 0;
  std::deque<Select> selects;
  /// As Select::distinct, for a UNION.
  std::optional<Duration> distinct;
  std::vector<Action> actions;
  /// As it was written.
  std::string text;
  Lineage lineage;
};

struct Program {
  std::deque<Table> tables;
  /// In the order they run.
  std::deque<Rule> rules;
  /// By stream: the built-in and declared streams that it is made from.
  std::vector<std::vector<StreamId>> feeds;
  /// By stream: the rules that read it.
  std::vector<std::vector<StreamId>> readers;
};

}  // namespace edge::rules::plan
