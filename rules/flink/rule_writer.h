#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/catalog.h"
#include "rules/flink/expressions.h"

namespace edge::rules::flink {

/// A stream's view, or a step of a rule. Besides `columns` its rows have `$time`, `$start` and
/// `$end`.
struct Rows {
  Sql name;
  std::vector<std::string> columns;
  /// Why no window, join or pattern can read them; "" if one can. They then also have `$at`, which
  /// is `$time` as Flink's time attribute, and `$order`, text that sorts as our engine sees them.
  std::string disorder;

  bool isOrdered() const { return disorder.empty(); }
};

/// The columns of the view of a stream or a rule.
std::vector<std::string> columnsOf(const Schema& schema);

/// Writes one rule as steps. Flink's millisecond intervals only bound its state and are a little
/// too wide: `$time` and `$order` decide what is in a window. Throws Refusal.
class RuleWriter {
 public:
  /// `views` has the streams and rules that can be read.
  RuleWriter(const plan::Rule& rule, const plan::Program& program, const Catalog& catalog,
             const std::map<StreamId, Rows>& views);

  /// For a WITH clause, after those of the rules that it reads. They are no views, as Flink 2.2
  /// cannot read back a view that has MATCH_RECOGNIZE.
  Sql steps() const { return joined(steps_, ",\n"); }
  const Rows& result() const { return result_; }
  bool comparesEpcs() const { return compares_epcs_; }

 private:
  /// What a step gives. Each is an expression, and by default the input's own.
  struct Header {
    Sql time = "`$time`";
    Sql start = "`$start`";
    Sql end = "`$end`";
    Sql at = "`$at`";
    Sql order = "`$order`";

    static Header of(std::string_view table);
  };

  /// How the rows `l` find rows `r` that are at most so much earlier or later.
  struct Search {
    Duration back{};
    Duration ahead{};
    std::vector<Sql> terms;

    Sql from(const Rows& left, std::string_view join, const Rows& right) const;
    /// For `r` that came before `l`, and less than `range` before.
    static Search earlier(Duration range, std::vector<Sql> conditions, bool sees_itself);
  };

  /// A column of a slot, and what it is in the view of the slot's stream.
  struct SlotColumn {
    std::string name;
    Sql item;
    Type type;
  };

  // rule_writer.cpp
  std::vector<SlotColumn> slotColumnsOf(Slot slot) const;
  Rows addStep(Rows shape, std::vector<Sql> items, const Header& header, const Sql& from);
  Rows addStep(Rows shape, const Sql& query);
  Rows unionOf(const std::vector<Rows>& parts, std::string disorder);
  Rows translate(const plan::Select& select);
  Rows scan(Slot slot);
  Rows orderedScan(Slot slot);
  Rows project(const Rows& rows, const std::vector<Sql>& conditions);
  Rows filter(const Rows& rows, const std::vector<Sql>& conditions);
  void checkSources() const;
  bool shareEvents(StreamId one, StreamId other) const;
  ExpressionWriter expressions() { return {*select_, compares_epcs_}; }
  const plan::Source& source(Slot slot) const { return select_->sources[slot]; }
  static void needOrder(const Rows& rows, const Location& where);
  static std::vector<Sql> itemsOf(const Rows& rows, std::string_view table = "");

  // joins.cpp
  Rows lookUp(const Rows& rows, const plan::Probe& probe);
  Rows meet(const plan::StreamJoin& join);
  Rows matched(const Rows& left, const Rows& right, const Search& search, const Sql& order);
  Rows unmatched(const Rows& left, const Rows& right, const Search& search, const Sql& time);
  Rows withoutDuplicates(const Rows& rows, Duration horizon);
  std::vector<Sql> termsOf(const plan::Probe& probe);

  // windows.cpp
  Rows group(const Rows& rows);
  Rows keyed(const Rows& rows, const Sql& key);
  Rows sorted(const Rows& rows);

  // patterns.cpp
  Rows match(const plan::Pattern& pattern);
  Rows eventsOf(const plan::Pattern& pattern, std::span<const plan::Step> steps);
  Rows sequence(const plan::Pattern& pattern, std::span<const plan::Step> steps);
  Rows absence(const Rows& matches, const plan::Pattern& pattern, const plan::Step& negated,
               Slot first);

  const plan::Rule& rule_;
  const plan::Program& program_;
  const Catalog& catalog_;
  const std::map<StreamId, Rows>& views_;
  const plan::Select* select_ = nullptr;
  std::vector<Sql> steps_;
  bool compares_epcs_ = false;
  Rows result_;
};

}  // namespace edge::rules::flink
