#pragma once

#include <list>
#include <memory>
#include <vector>

#include "rules/operators/alarm.h"
#include "rules/operators/lookup.h"
#include "rules/operators/output.h"
#include "rules/operators/stage.h"
#include "rules/operators/ticker.h"
#include "rules/runtime/rule_status.h"
#include "rules/runtime/tables.h"

namespace edge::rules {

/// The operators of one rule, built from its plan and subscribed to its streams.
///
/// They are built from the output backwards. That is also the order in which their timers fire at
/// one deadline, so whatever expires does so before a row of that time reaches it.
class RunningRule {
 public:
  /// Throws Error when a target refuses an EMIT.
  RunningRule(const plan::Rule& plan, const Schema& row, Rank rank, Services& services,
              Tables& tables, EmitTargets& targets);

  const std::vector<Ticker*>& tickers() const { return tickers_; }
  const plan::Rule& plan() const { return plan_; }
  const RuleStatus& status() const { return status_; }

  std::string save() const;
  /// Replaces its state with what a rule of the same fingerprint saved. Throws Error.
  void restore(std::string_view saved, std::span<const PlaceId> places);
  /// Notes that its state holds nothing from before `time`.
  void noteBeganAt(Time time) { status_.noteBlindUntil(time, time + plan_.lineage.span); }
  void confirmAlarms();

 private:
  /// One SELECT, while it is being built.
  struct Building {
    const plan::Select& select;
    Frame& frame;
    std::uint32_t number;
  };

  template <typename Made, typename... Arguments>
  Made& add(Arguments&&... arguments) {
    parts_.push_back(std::make_unique<Made>(std::forward<Arguments>(arguments)...));
    return static_cast<Made&>(*parts_.back());
  }

  void buildSelect(const Building& building, ResultSink& output);
  void buildSubquery(const Building& building, const plan::Subquery& subquery);
  /// Each of these gives the first of the stages that it puts before `next`.
  Stage& filtered(const Expressions& terms, Stage& next);
  Stage& joined(const Building& building, std::span<const plan::Probe> probes, Stage& next);
  Stage& groupedByEvent(const Building& building, Stage& next);
  Stage& groupedByWindow(const Building& building, Stage& next);

  void buildStreamJoin(const Building& building, Stage& next);
  void buildPattern(const Building& building, Stage& next);
  /// Gives `sink` the events of a stream that pass its filter, after its DELAY.
  void feed(const Building& building, Slot slot, EventSink& sink);
  void subscribe(const Building& building, StreamId stream, EventSink& sink, Interest interest);

  const plan::Rule& plan_;
  std::size_t width_;
  Tables& tables_;
  RuleStatus status_;
  std::list<Frame> frames_;
  std::vector<std::unique_ptr<Part>> parts_;
  Output* output_ = nullptr;
  Alarm* alarm_ = nullptr;
  std::vector<Ticker*> tickers_;
  /// A DELAY is built last of all, as it can feed a window that was built early.
  std::vector<std::pair<Slot, EventSink*>> to_feed_;
};

}  // namespace edge::rules
