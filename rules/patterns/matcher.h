#pragma once

#include <memory>
#include <vector>

#include "rules/operators/stage.h"
#include "rules/patterns/attempts.h"
#include "rules/patterns/judge.h"

namespace edge::rules {

/// Runs a pattern, and gives `next` a row for each match.
class Matcher final : public Part {
 public:
  /// Where the events of one of the pattern's streams come in, for all the steps that take it.
  class Input final : public EventSink {
   public:
    Input(Matcher& matcher, const plan::Step& first);

    StreamId stream() const { return stream_; }
    /// What every event that matters to the pattern meets.
    std::vector<Choice> choices() const;
    void onEvent(const Event& event) override;

   private:
    friend class Matcher;

    Matcher& matcher_;
    StreamId stream_;
    /// The steps, with their own terms.
    std::vector<std::pair<Slot, Predicate>> steps_;
    const Columns& key_columns_;
    std::vector<Value> key_;
    /// By field: whether any of the steps needs it.
    std::vector<std::uint8_t> used_;
    Pool<Held> held_;
  };

  Matcher(const plan::Select& select, Frame& frame, RuleStatus& rule, Stage& next);

  const std::vector<std::unique_ptr<Input>>& inputs() const { return inputs_; }

  void save(StateWriter& out) const override;
  void restore(StateReader& in) override;

 private:
  /// The event that is being offered.
  struct Offer {
    Input& input;
    Key key;
    /// The steps whose own terms it meets.
    Slots fitting;
    /// It stands on the stack until an attempt must keep it, and is then copied.
    Held passing;
    Held* held;
  };

  /// A state in which attempts can wait, and the steps whose events can change them.
  struct Waiting {
    std::size_t state;
    Slots listens;
  };

  void offer(Input& input, const Event& event, Slots fitting);
  void gatherAttempts(const Offer& offer);
  void offerTo(Attempt& attempt, Offer& offer);
  /// True when the attempt itself took the event. A null `attempt` opens new ones.
  bool tryMoves(Attempt* attempt, Offer& offer);
  void take(Attempt* attempt, Trail link, Offer& offer);
  void stop(Attempt& attempt);
  void emit(const Trail& last, const Key& key);
  void expire();

  const plan::Select& select_;
  const plan::Pattern& pattern_;
  Frame& frame_;
  RuleStatus& rule_;
  Stage& next_;
  Budget& budget_;
  /// Before `judge_`, so that an attempt whose time is up is judged before its past is forgotten.
  Timer timer_;
  Judge judge_;
  std::vector<std::unique_ptr<StepFold>> folds_;
  /// Before `attempts_`, which hold events of their pools.
  std::vector<std::unique_ptr<Input>> inputs_;
  Attempts attempts_;
  std::vector<Waiting> waiting_;
  /// The NOT steps that end an attempt as soon as their event comes.
  Slots eager_ = 0;
  std::vector<Attempt*> gathered_;
  std::uint64_t events_ = 0;
};

}  // namespace edge::rules
