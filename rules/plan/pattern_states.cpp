// Turns a pattern's tree into a table of states, so that matching never walks the tree.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "rules/plan/patterns.h"

namespace edge::rules::plan {
namespace {

/// Which steps have had an event, have had enough, and can take no more.
struct Marks {
  Slots started = 0;
  Slots satisfied = 0;
  Slots full = 0;

  auto operator<=>(const Marks&) const = default;
};

/// What one part of the tree can do next.
struct Outlook {
  Slots open = 0;
  Slots guards = 0;
  bool complete = true;
};

bool isNegation(const PatternTree& tree) { return tree.steps == 0; }

Outlook outlookOf(const PatternTree& tree, const Marks& marks);

Outlook sequenceOutlook(const PatternTree& tree, const Marks& marks) {
  std::size_t current = 0;
  for (std::size_t child = 0; child < tree.children.size(); ++child) {
    if ((tree.children[child].steps & marks.started) != 0) current = child;
  }
  const bool begun = (tree.steps & marks.started) != 0;
  Outlook outlook;
  for (const PatternTree& child : std::span(tree.children).subspan(current)) {
    if (isNegation(child)) {
      if (begun) outlook.guards |= child.negated;
      continue;
    }
    const Outlook inner = outlookOf(child, marks);
    outlook = {outlook.open | inner.open, outlook.guards | inner.guards, inner.complete};
    if (!inner.complete) break;
  }
  return outlook;
}

Outlook outlookOf(const PatternTree& tree, const Marks& marks) {
  if (tree.form == PatternForm::kStep) {
    return {tree.steps & ~marks.full, 0, within(tree.steps, marks.satisfied)};
  }
  if (tree.form == PatternForm::kSequence) return sequenceOutlook(tree, marks);
  const bool needs_all = tree.form == PatternForm::kAll;
  Outlook outlook{.complete = needs_all};
  for (const PatternTree& child : tree.children) {
    if (isNegation(child)) {
      if ((tree.steps & marks.started) != 0) outlook.guards |= child.negated;
      continue;
    }
    const Outlook inner = outlookOf(child, marks);
    if (!needs_all && (child.steps & marks.started) != 0) return inner;
    outlook = {outlook.open | inner.open, outlook.guards | inner.guards,
               needs_all ? outlook.complete && inner.complete : outlook.complete || inner.complete};
  }
  return outlook;
}

/// Nothing when one more event cannot bring the step there.
std::optional<Marks> marksAfter(Marks marks, const Step& step, Progress progress) {
  const Slots self = only(step.slot);
  const auto [least, most] = step.repeat;
  const bool possible = progress == Progress::kShort ? least > 1 && !within(self, marks.satisfied)
                        : progress == Progress::kEnough ? most > std::max(least, 1U)
                                                        : most != Repeat::kUnlimited;
  if (!possible) return std::nullopt;
  marks.started |= self;
  if (progress != Progress::kShort) marks.satisfied |= self;
  if (progress == Progress::kFull) marks.full |= self;
  // Steps that are over take no more, and forgetting how far they got saves states.
  marks.satisfied |= step.before;
  marks.full |= step.before;
  return marks;
}

}  // namespace

std::vector<PatternState> statesOf(const PatternTree& root, std::span<const Step> steps,
                                   const Location& where) {
  Marks first;
  for (const Step& step : steps) {
    if (step.repeat.least == 0) first.satisfied |= only(step.slot);
  }
  std::vector<Marks> reached{first};
  std::map<Marks, std::uint16_t> numbers;
  std::vector<PatternState> states;
  while (states.size() < reached.size()) {
    if (reached.size() > kMostPatternStates) {
      throw Error(where, "this pattern can go too many ways; make a part of it a rule of its own");
    }
    const Marks marks = reached[states.size()];
    const Outlook outlook = outlookOf(root, marks);
    PatternState state{{}, marks.started, outlook.open, outlook.guards, outlook.complete};
    for (const Step& step : steps) {
      if (!within(only(step.slot), outlook.open)) continue;
      PatternState::Move& move = state.moves.emplace_back(PatternState::Move{step.slot});
      for (const Progress progress : {Progress::kShort, Progress::kEnough, Progress::kFull}) {
        const std::optional<Marks> next = marksAfter(marks, step, progress);
        if (!next) continue;
        const auto [number, is_new] = numbers.emplace(*next, reached.size());
        if (is_new) reached.push_back(*next);
        move.to.at(indexOf(progress)) = number->second;
      }
    }
    std::ranges::stable_partition(state.moves, [&](const PatternState::Move& move) {
      return !within(only(move.slot), marks.satisfied);
    });
    states.push_back(std::move(state));
  }
  return states;
}

}  // namespace edge::rules::plan
