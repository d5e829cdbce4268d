#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/event.h"
#include "core/schema.h"
#include "core/value.h"

/// How rules act on the world. The rule engine evaluates the arguments of an EMIT, and knows
/// nothing of what ObjectEvent, Alert or Output mean.
namespace edge {

/// What is known of an EMIT argument, or a part of one, when its rule is loaded.
struct EmitArgument {
  /// As the rule spells it; "" for an item of a list.
  std::string name;
  Location where;
  Type type;
  /// Its value, when that does not depend on the row.
  std::optional<Value> constant;
  /// True when it is written out as `[...]` or `{...}`; `parts` then has its items or members.
  bool written_out = false;
  std::vector<EmitArgument> parts;
};

struct EmitClause {
  std::string rule;
  /// The word after EMIT, as the rule spells it.
  std::string target;
  Location where;
  std::vector<EmitArgument> arguments;
  /// The rule's result. It outlives the Emitter.
  const Schema* row = nullptr;
  /// True when the rule reports a condition's beginning and end instead of every row.
  bool edge_triggered = false;
};

/// One row of a rule, for one of its EMIT clauses. It lasts only for the call.
struct Match {
  enum class State { kEvent, kRaised, kCleared };

  Event row;
  /// In the order of EmitClause::arguments.
  std::span<const Value> arguments;
  /// What the row is about: the values of GROUP BY or of a pattern's BY.
  std::span<const Value> key;
  State state = State::kEvent;
};

class Emitter {
 public:
  virtual ~Emitter() = default;

  /// Must not throw, and must not call back into the engine.
  virtual void emit(const Match& match) = 0;

  /// Tells of an alarm that stands raised, whenever that was. The same limits hold.
  virtual void confirm(const Match& /*raise*/) {}
};

class EmitTargets {
 public:
  virtual ~EmitTargets() = default;

  /// Checks a clause when its rule is loaded. Throws Error, pointing at the fault.
  virtual std::unique_ptr<Emitter> bind(const EmitClause& clause) = 0;
};

}  // namespace edge
