#pragma once

#include <functional>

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

  /// Under FROM EVERY, each tick shows all the keys that there are. One that it did not show is
  /// gone.
  bool isPolled() const {
    return select_.sources[plan::kFirstSlot].kind == plan::Source::Kind::kClock;
  }
  void endEvent(Frame& frame);

  /// Shows the row with which each alarm that stands was raised, oldest first.
  void forEachRaised(const std::function<void(const Result&)>& visit) const;

  void save(StateWriter& out) const override;
  void restore(StateReader& in) override;

 private:
  /// A condition that holds for one key.
  struct Condition : Keyed {
    /// In `waiting_` until it is raised, and then in `raised_`.
    Link<Condition> link;
    /// In `polled_`, by when it was last shown.
    Link<Condition> poll_link;
    Time shown;
    bool raised = false;
    Time began;
    Time due;
    /// The latest row, while it waits or is polled.
    OwnedEvent row;
    /// The row that raised it.
    OwnedEvent raise;
  };

  void begin(const Key& key, Frame& frame);
  bool isOver(const Condition& condition, const Value& truth, Frame& frame) const;
  void end(Condition& condition, OwnedEvent row);
  void erase(Condition& condition);
  void keep(OwnedEvent& kept, OwnedEvent row);
  Event startingWith(const Condition& condition, Event row) const;
  void raise(Condition& condition, const Event& row);
  void raiseDue();
  void saveCondition(Condition& condition, StateWriter& out) const;
  void restoreCondition(StateReader& in);

  const plan::Select& select_;
  const plan::Alarm& alarm_;
  StreamId stream_;
  std::size_t state_column_;
  RuleStatus& rule_;
  ResultSink& next_;
  Projector projector_;
  Budget& budget_;
  KeyMap<Condition> conditions_;
  Chain<Condition, &Condition::link> waiting_;
  Chain<Condition, &Condition::link> raised_;
  Chain<Condition, &Condition::poll_link> polled_;
  Timer timer_;
};

}  // namespace edge::rules
