#pragma once

#include <functional>
#include <list>
#include <string>

#include "rules/expression/frame.h"
#include "rules/limits.h"
#include "rules/runtime/services.h"
#include "rules/state/budget.h"

namespace edge::rules {

/// What the operators of one rule share: its place in the order, its memory and its faults.
class RuleStatus final : public FaultSink {
 public:
  RuleStatus(const plan::Rule& rule, std::string name, Rank rank, Services& services);

  Services& services() const { return services_; }
  Rank rank() const { return rank_; }
  Time now() const { return services_.timers.now(); }

  /// Of one deadline, a rule's timers fire in the order they were made.
  Timer newTimer(std::function<void()> on_due) const {
    return {services_.timers, rank_, std::move(on_due)};
  }

  /// An equal share of the rule's memory.
  Budget& newBudget();
  /// For what lasts only while one event is handled, and so may have all of it.
  Budget& newPassingBudget();
  std::size_t stateSize() const;

  /// Notes that state which would have mattered for `span` was dropped to save memory.
  void noteDropped(Duration span);
  bool lostState() const { return now() < lossy_until_; }

  /// Notes that the rule saw nothing before `time`, and so may lack rows until `lossy_until`.
  void noteBlindUntil(Time time, Time lossy_until);
  bool wasBlindSince(Time time) const { return std::max(time, kLongAgo) < blind_until_; }

  /// Whether the rule may have missed events of `stream` at any moment after `time`.
  bool impairedSince(StreamId stream, Time time) const {
    return wasBlindSince(time) || services_.impairments.since(stream, time);
  }

  /// Counts one row that a search tried. False once the rule has tried too many for this input.
  bool mayTryRow(const Location& where) {
    return ++effort().rows_tried <= kMostRowsTried || giveUp(where);
  }

  /// Counts a row that must wait for its readers or its table. False, and counted as dropped, once
  /// those of this input fill the rule's memory.
  bool mayQueue(std::span<const Value> fields);
  std::size_t memory() const { return rule_.memory; }

  void onFault(const Location& where, std::string_view what) override;

  void countRowOut() { ++rows_out_; }
  /// Since the engine was made.
  std::uint64_t rowsOut() const { return rows_out_; }
  std::uint64_t drops() const { return drops_; }

  void save(StateWriter& out) const { out(lossy_until_, blind_until_); }
  void restore(StateReader& in) { in(lossy_until_, blind_until_); }

 private:
  /// What the present input or deadline has cost.
  struct Effort {
    std::uint64_t input = 0;
    std::uint64_t rows_tried = 0;
    std::uint64_t bytes_queued = 0;
  };

  Effort& effort() {
    if (effort_.input != services_.dispatcher.inputs()) effort_ = {services_.dispatcher.inputs()};
    return effort_;
  }
  bool giveUp(const Location& where);
  void doubtFor(Duration span);

  Services& services_;
  Time lossy_until_ = kLongAgo;
  Time blind_until_ = kLongAgo;
  std::uint64_t rows_out_ = 0;
  Rank rank_;
  Effort effort_;
  const plan::Rule& rule_;
  std::string name_;
  std::list<Budget> shares_;
  std::list<Budget> passing_;
  Counter& faults_;
  Counter& dropped_;
  std::uint64_t drops_ = 0;
  int faults_told_ = 0;
};

}  // namespace edge::rules
