#pragma once

#include <vector>

#include "rules/expression/row_maker.h"
#include "rules/operators/stage.h"
#include "rules/operators/stream_window.h"
#include "rules/runtime/table.h"

namespace edge::rules {

/// Carries out a Probe: passes a row on once for each match, and once alone if an outer join finds
/// none.
class Lookup : public Stage {
 public:
  void onRow(Frame& frame) final;

  /// Whether the last row had a match.
  bool found() const { return found_; }

 protected:
  Lookup(const plan::Probe& probe, const plan::Source& source, RuleStatus& rule, Stage& next);

  /// Calls offer() for each candidate, until it returns false.
  virtual void search(Frame& frame) = 0;
  /// Whether the source may be lacking rows.
  virtual bool doubted(const Frame& frame) const = 0;

  /// `matched`, if given, is set when the row meets ON.
  bool offer(Frame& frame, const Event& row, bool* matched = nullptr);
  /// The rows with the key that the frame gives, or null. NULL equals nothing.
  const RowStore::Bucket* bucketIn(const RowStore& store, RowStore::Index index, Frame& frame);

  const plan::Source& source() const { return source_; }
  RuleStatus& rule() const { return rule_; }

 private:
  const plan::Probe& probe_;
  const plan::Source& source_;
  RuleStatus& rule_;
  Stage& next_;
  Predicate on_;
  Predicate after_;
  RowMaker key_;
  bool found_ = false;
};

class WindowLookup final : public Lookup {
 public:
  WindowLookup(const plan::Probe& probe, const plan::Source& source, StreamWindow& window,
               RuleStatus& rule, Stage& next);

 private:
  void search(Frame& frame) override;
  bool doubted(const Frame& frame) const override { return window_.doubtedSince(frame.now); }

  StreamWindow& window_;
  RowStore::Index index_;
};

class TableLookup final : public Lookup {
 public:
  TableLookup(const plan::Probe& probe, const plan::Source& source, Table& table, RuleStatus& rule,
              Stage& next);

 private:
  void search(Frame& frame) override;
  void searchAsOf(Frame& frame, Time time);
  bool doubted(const Frame& frame) const override;

  const Table& table_;
  RowStore::Index index_;
};

/// UNNEST.
class ListLookup final : public Lookup {
 public:
  ListLookup(const plan::Probe& probe, const plan::Source& source, RuleStatus& rule, Stage& next)
      : Lookup(probe, source, rule, next) {}

 private:
  void search(Frame& frame) override;
  bool doubted(const Frame& /*frame*/) const override { return false; }
};

}  // namespace edge::rules
