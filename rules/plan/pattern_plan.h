#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "rules/expression/expression.h"
#include "rules/state/row_store.h"
#include "rules/vocabulary.h"

namespace edge::rules::plan {

/// A term that compares a step with others.
struct StepCondition {
  Expression term;
  /// Steps of the same AND(...): while one has not happened, the term is left to it.
  Slots awaits = 0;
  /// It compares an event of a repeated step with those before it.
  bool skips_first = false;
};

/// Steps are known by their slots, and their Source has the terms that need no other step.
struct Step {
  Slot slot = 0;
  Repeat repeat;
  bool negated = false;
  /// Its fields for BY, and then those that conditions make equal in all steps.
  Columns key;
  std::vector<StepCondition> conditions;
  /// The steps that are over before it begins, that begin after it, and that happen alongside it.
  Slots before = 0;
  Slots after = 0;
  Slots alongside = 0;
  /// Those in other branches of an OR(...).
  Slots instead = 0;

  /// The rest is for NOT. The steps of the SEQ or AND that it stands in:
  Slots form = 0;
  /// It also forbids events from before its form began.
  bool looks_back = false;
  /// Its terms name later steps, so its events are kept and judged when the match is complete.
  bool deferred = false;
};

/// How far a step has got.
enum class Progress : std::uint8_t { kShort, kEnough, kFull };

/// All that matters of an attempt's past for what it can do next.
struct PatternState {
  struct Move {
    Slot slot = 0;
    /// By the Progress that the step has made after it.
    std::array<std::uint16_t, 3> to{};
  };

  /// In order of preference.
  std::vector<Move> moves;
  Slots started = 0;
  /// The steps of `moves`.
  Slots open = 0;
  /// The NOT steps that are in force.
  Slots guards = 0;
  bool complete = false;
};

struct Pattern {
  /// In order of slot.
  std::vector<Step> steps;
  /// An attempt begins in the first.
  std::vector<PatternState> states;
  /// The steps that every match has.
  Slots certain = 0;
  /// How much of a step's key is from BY.
  std::size_t written_key = 0;
  Duration within{};
  Selection selection = Selection::kNext;
  bool consume = false;
  /// Checked on the finished match.
  Expressions closing;
  /// For `explain`.
  std::string label;
};

}  // namespace edge::rules::plan
