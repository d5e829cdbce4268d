#pragma once

#include "rules/operators/projection.h"
#include "rules/state/chain.h"
#include "rules/state/key_map.h"

namespace edge::rules {

/// RAISE WHEN: turns a row for each event into one when a condition begins and one when it ends.
class Alarm final : public Stage {
 public:
  /// `state_column` is the position of the column `alarm`.
  Alarm(const plan::Select& select, StreamId stream, std::size_t state_column, RuleStatus& rule,
        ResultSink& next);

  void onRow(Frame& frame) override;

 private:
  /// A condition that holds for one key.
  struct Condition : Keyed {
    /// In `waiting_` until it is raised.
    Link<Condition> link;
    bool raised = false;
    Time began;
    Time due;
    /// The latest row, while it waits.
    OwnedEvent row;
  };

  void begin(const Key& key, Frame& frame);
  bool isOver(const Condition& condition, const Value& truth, Frame& frame) const;
  void end(Condition& condition, Frame& frame);
  void keepRow(Condition& condition, OwnedEvent row);
  void announce(Condition& condition, Event row, Match::State state);
  void raiseDue();

  const plan::Select& select_;
  const plan::Alarm& alarm_;
  std::size_t state_column_;
  RuleStatus& rule_;
  ResultSink& next_;
  Projector projector_;
  Budget& budget_;
  KeyMap<Condition> conditions_;
  Chain<Condition, &Condition::link> waiting_;
  Timer timer_;
};

}  // namespace edge::rules
