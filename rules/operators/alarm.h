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

  /// Under FROM EVERY, each tick shows all the keys that there are. One that it did not show is
  /// gone.
  bool isPolled() const {
    return select_.sources[plan::kFirstSlot].kind == plan::Source::Kind::kClock;
  }
  void endEvent(Frame& frame);

 private:
  /// A condition that holds for one key.
  struct Condition : Keyed {
    /// In `waiting_` until it is raised.
    Link<Condition> link;
    /// In `polled_`, by when it was last shown.
    Link<Condition> poll_link;
    Time shown;
    bool raised = false;
    Time began;
    Time due;
    /// The latest row, while it waits or is polled.
    OwnedEvent row;
  };

  void begin(const Key& key, Frame& frame);
  bool isOver(const Condition& condition, const Value& truth, Frame& frame) const;
  void end(Condition& condition, OwnedEvent row);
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
  Chain<Condition, &Condition::poll_link> polled_;
  Timer timer_;
};

}  // namespace edge::rules
