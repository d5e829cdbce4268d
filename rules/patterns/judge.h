#pragma once

#include <memory>
#include <vector>

#include "rules/operators/stream_window.h"
#include "rules/patterns/trail.h"

namespace edge::rules {

/// Answers what a pattern's conditions say of an attempt, which is given as the last link of its
/// trail. It fills the frame to do so.
class Judge {
 public:
  Judge(const plan::Select& select, Frame& frame, RuleStatus& rule);

  /// The attempt that the frame shows, for aggregates of steps.
  const Trail* const& shown() const { return shown_; }

  /// For an event that meets the step's own terms, and the link that taking it would add.
  bool fits(const Trail& candidate, Slots started) {
    const plan::Step& step = stepIn(candidate.slot);
    return step.conditions.empty() || conditionsHold(step, candidate, started);
  }
  /// For an event that meets the own terms of the NOT step in `slot`, which is in force.
  bool forbids(Slot slot, const Event& event, const Trail& last);

  /// The NOT steps whose events must be given to remember().
  Slots remembered() const { return remembered_; }
  void remember(Slot slot, const Event& event, std::uint64_t serial);

  /// For a complete attempt. When it is a match, the frame is left showing it.
  bool accepts(const Trail& last, const Key& key);

  void save(StateWriter& out) const;
  void restore(StateReader& in);

 private:
  struct Memory {
    std::unique_ptr<StreamWindow> window;
    RowStore::Index by_key{};
  };

  const plan::Step& stepIn(Slot slot) const { return pattern_.steps[slot - plan::kFirstSlot]; }
  void show(const Trail& last);
  bool conditionsHold(const plan::Step& step, const Trail& candidate, Slots started);
  bool meetsConditions(const plan::Step& negation, const Event& event);
  bool wasForbidden(const plan::Step& negation, const Trail& last, const Trail& first,
                    const Key& key);
  bool negationHolds(const plan::Step& negation, const Trail& last, const Key& key);

  const plan::Select& select_;
  const plan::Pattern& pattern_;
  Frame& frame_;
  RuleStatus& rule_;
  Predicate closing_;
  const Trail* shown_ = nullptr;
  Slots remembered_ = 0;
  /// By step.
  std::vector<Memory> memories_;
};

}  // namespace edge::rules
