#pragma once

#include "rules/operators/aggregator.h"
#include "rules/runtime/rule_status.h"
#include "rules/state/chain.h"

/// Groups that only grow until they are reported whole, and so need not keep their rows.
namespace edge::rules {

class Batches : public Stage {
 public:
  ~Batches() override;

 protected:
  struct Batch : Totals {
    Link<Batch> link;
    /// When its latest row came.
    Time time;
  };

  /// A batch that is dropped for want of memory casts doubt on the rule for `span`.
  Batches(const plan::Grouping& grouping, Budget& budget, Duration span, RuleStatus& rule,
          Stage& next);

  /// Adds the frame's row to its batch. Call shed() afterwards.
  Batch& add(Frame& frame);
  void shed();
  /// Reports the batch, and removes it.
  void finish(Batch& batch, Time until, Frame& frame);
  void reportNothing(Frame& frame);

  void saveBatches(StateWriter& out) const;
  void restoreBatches(StateReader& in);

  Chain<Batch, &Batch::link>& batches() { return batches_; }
  RuleStatus& rule() const { return rule_; }

 private:
  Batch& open(const Key& key, const Origin& origin);
  void remove(Batch& batch);

  Budget& budget_;
  Duration span_;
  RuleStatus& rule_;
  Stage& next_;
  Aggregator aggregator_;
  KeyMap<Batch> by_key_;
  Chain<Batch, &Batch::link> batches_;
  std::uint64_t rows_ = 0;
};

/// Groups of the rows of one event, or of one run of a subquery.
class EventGroups final : public Batches {
 public:
  EventGroups(const plan::Grouping& grouping, RuleStatus& rule, Stage& next)
      : Batches(grouping, rule.newPassingBudget(), 0us, rule, next),
        reports_nothing_(grouping.keys.empty() && !grouping.aggregates.empty()) {}

  void onRow(Frame& frame) override;
  /// After the last row.
  void endEvent(Frame& frame);

 private:
  bool reports_nothing_;
};

/// A window whose SLIDE equals its RANGE.
class TumblingWindow final : public Batches {
 public:
  TumblingWindow(const plan::Select& select, Frame& frame, RuleStatus& rule, Stage& next);

  void onRow(Frame& frame) override;

  void save(StateWriter& out) const override;
  void restore(StateReader& in) override;

 private:
  Duration slide_;
  Timer timer_;
};

class SessionWindow final : public Batches {
 public:
  SessionWindow(const plan::Select& select, Frame& frame, RuleStatus& rule, Stage& next);

  void onRow(Frame& frame) override;

  void save(StateWriter& out) const override;
  void restore(StateReader& in) override;

 private:
  void finishQuiet(Frame& frame);

  const plan::Source& source_;
  Timer timer_;
};

/// The first moment after `time` at which UTC is a multiple of `slide`.
Time nextStep(Time time, Duration slide, const Calendar& calendar);

}  // namespace edge::rules
