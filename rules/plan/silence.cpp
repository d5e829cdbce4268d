#include "rules/plan/silence.h"

#include <algorithm>

namespace edge::rules::plan {
namespace {

/// From the least doubt to the most.
enum class Proof { kNotNeeded, kByEvents, kBySilence };

/// Its value says that there was no more.
bool isTally(const Aggregate& aggregate) {
  using enum AggregateKind;
  const AggregateKind kind = aggregate.shape.kind;
  return kind == kCount || kind == kSum || kind >= kCollect;
}

/// The only way in which further events can move it, if there is just one.
Outcomes driftOf(const Aggregate& aggregate) {
  using enum AggregateKind;
  const AggregateKind kind = aggregate.shape.kind;
  if (kind == kMin) return kLess;
  return kind == kCount || kind == kMax ? kGreater : 0;
}

/// What it takes to know that `term` is `truth`.
Proof proofOf(const Expression& term, bool truth, const Grouping& grouping) {
  using enum Expression::Op;
  const auto aggregate_in = [&](const Expression& it) {
    const bool is_one = !grouping.aggregates.empty() && it.isFieldOf(grouping.slot);
    return is_one ? &grouping.aggregates[it.position] : nullptr;
  };
  if (const Aggregate* aggregate = aggregate_in(term)) {
    return isTally(*aggregate) || driftOf(*aggregate) != 0 ? Proof::kBySilence : Proof::kNotNeeded;
  }
  for (std::size_t side = 0; term.op == kCompare && side < 2; ++side) {
    const Aggregate* aggregate = aggregate_in(term.operands[side]);
    if (aggregate == nullptr || !within(term.operands[1 - side].reads, ~only(grouping.slot)))
      continue;
    const Outcomes said = side == 0 ? term.outcomes : mirrored(term.outcomes);
    const int apart_from_equal = (truth ? said : ~said) & kUnequal;
    if (driftOf(*aggregate) != 0 && apart_from_equal == driftOf(*aggregate))
      return Proof::kByEvents;
  }
  Proof proof = Proof::kNotNeeded;
  for (const Expression& operand : term.operands)
    proof = std::max(proof, proofOf(operand, truth, grouping));
  const bool keeps_sense = term.op == kAnd || term.op == kOr;
  return keeps_sense || proof == Proof::kNotNeeded ? proof : Proof::kBySilence;
}

bool restsOnSilence(Proof proof, const Grouping& grouping) {
  if (proof != Proof::kNotNeeded) return proof == Proof::kBySilence;
  return std::ranges::any_of(grouping.aggregates, isTally);
}

}  // namespace

void noteWhatRestsOnSilence(Select& select) {
  if (!select.grouping) return;
  const Grouping& grouping = *select.grouping;
  Proof proof = Proof::kNotNeeded;
  for (const Expression& term : select.having)
    proof = std::max(proof, proofOf(term, true, grouping));
  if (auto& alarm = select.alarm) {
    proof = proofOf(alarm->raise, true, grouping);
    const Proof clearing = alarm->clear ? proofOf(*alarm->clear, true, grouping)
                                        : proofOf(alarm->raise, false, grouping);
    alarm->clearing_rests_on_silence = restsOnSilence(clearing, grouping);
  }
  select.rests_on_silence = restsOnSilence(proof, grouping);
}

}  // namespace edge::rules::plan
