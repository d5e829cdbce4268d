#pragma once

#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "rules/running_rule.h"
#include "rules/runtime/zone_tables.h"
#include "rules/workers/ledger.h"

namespace edge::rules::workers {

/// What rules emit to. Each clause is bound once, however often its rule moves.
class Emitters {
 public:
  explicit Emitters(EmitTargets& targets) : targets_(targets) {}

  /// Throws Error when the target refuses the clause.
  Emitter& of(const EmitClause& clause);

 private:
  EmitTargets& targets_;
  std::map<const EmitClause*, std::unique_ptr<Emitter>> bound_;
};

/// Some of an engine's rules, with their own present, timers and tables. It shares nothing that
/// changes with another, so each can have a thread.
class Strand final : private EmitTargets {
 public:
  /// Everything referred to outlives the strand.
  struct Context {
    const plan::Program& program;
    const Catalog& catalog;
    const Calendar& calendar;
    Counters& counters;
    Emitters& emitters;
    ProblemSink problems;
    Meter::Stopwatch stopwatch;
  };

  /// `positions` are those of its rules in the program, in order. One that `is_alone` calls the
  /// outside directly; any other writes to its ledger. Throws Error.
  Strand(const Context& context, std::span<const std::size_t> positions, bool keeps_zones,
         bool is_alone);

  Ledger ledger;
  Services services;
  Tables tables;
  ZoneTables zone_tables;
  std::deque<RunningRule> rules;

 private:
  std::unique_ptr<Emitter> bind(const EmitClause& clause) override;

  Emitters& emitters_;
  bool is_alone_;
};

}  // namespace edge::rules::workers
