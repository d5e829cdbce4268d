#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "rules/plan/plan.h"
#include "rules/runtime/rule_status.h"
#include "rules/state/pool.h"

namespace edge::rules {

/// An event that attempts have taken. They share it, and its fields follow it.
struct Held {
  Event event;
  Pool<Held>* pool = nullptr;
  /// The pattern's count of the events before it.
  std::uint64_t serial = 0;
  std::uint32_t owners = 0;
  bool consumed = false;
};

/// One event in one step of an attempt, linked to those before it. Attempts that forked share their
/// past, so taking an event costs the same however long the trail is.
struct Trail {
  Trail* previous = nullptr;
  /// The latest of another step, which lets a walk skip a repeat.
  const Trail* before_run = nullptr;
  Held* held = nullptr;
  /// The state that taking the event led to.
  const plan::PatternState* state = nullptr;
  /// Of the events in this step so far, this one included.
  std::uint32_t count = 0;
  std::uint32_t owners = 0;
  Slot slot = 0;

  /// What would follow `last`, which may be null, if `step` took `event`.
  static Trail after(Trail* last, Slot step, Held& event) {
    const Trail* same = last;
    while (same != nullptr && same->slot != step) same = same->before_run;
    const Trail* before_run = last != nullptr && last->slot == step ? last->before_run : last;
    return {last, before_run, &event, nullptr, same != nullptr ? same->count + 1 : 1, 0, step};
  }
};

/// An aggregate of one step of the attempt that is being looked at.
class StepFold final : public Nested {
 public:
  StepFold(const plan::Fold& plan, const Trail* const& current, RuleStatus& rule)
      : plan_(plan), current_(current), rule_(rule) {}

  Value evaluate(Frame& frame) override;

 private:
  const plan::Fold& plan_;
  const Trail* const& current_;
  RuleStatus& rule_;
};

}  // namespace edge::rules
