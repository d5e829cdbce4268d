// The part of Passage that judges a group and reports what it found.

#include <algorithm>

#include "cleaning/portals/course.h"
#include "cleaning/portals/passage.h"
#include "cleaning/portals/strays.h"

namespace edge::cleaning {
namespace {

/// A tag that is still read belongs to a group that has gone by if it has faded this much.
constexpr float kLeftWithGroup = 5;
/// For this long after its table was full, a portal takes tags read once for a flood.
constexpr Duration kFloodMemory = 15s;
/// A rise that shows a tag to be coming nearer.
constexpr float kApproach = 10;

bool anyPasses(Group group) { return std::ranges::any_of(group, &Mover::passes); }

}  // namespace

void Passage::judge(Group group, Time now, bool forced) {
  if (!forced) {
    const auto staying = std::ranges::stable_partition(group, [&](const Mover& mover) {
      return mover.progress != Visit::Progress::kUnderWay ||
             mover.visit->fadeAt(now) >= kLeftWithGroup;
    });
    group = group.first(group.size() - staying.size());
  }
  rejectFlood(group, now - last_overflow_ < kFloodMemory);
  rejectParkedAndFaint(group, levels_, hasSides());
  concedeToRivals(group);
  if (hasSides()) findDirections(group);
  rejectRepeats(group);
  const auto window = matchWindow(group);
  for (const Mover& mover : group) conclude(mover, window, now);
}

std::optional<Trigger::Window> Passage::matchWindow(Group group) {
  if (!usesTrigger() || !anyPasses(group)) return std::nullopt;
  const Time centre = centreOf(group);
  trigger_.learn(centre);
  const auto window = trigger_.windowFor(centre);
  for (Mover& mover : group) {
    if (mover.passes() && !window) mover.verdict = Verdict::kNoTrigger;
  }
  return window;
}

void Passage::conclude(const Mover& mover, const std::optional<Trigger::Window>& window, Time now) {
  Visit& visit = visits_[mover.slot];
  const Shape shape = visit.shape();
  Pass pass{visit.epc,        spec_.place, mover.direction, "",
            mover.confidence, shape.first, shape.crossing};
  if (mover.passes()) {
    pass.uncertain = context_.listening.hasEnded() && !mover.evident;
    loads_.add(pass, window, now);
    levels_.learn(shape);
    if (!visit.sighted) emitSighting(visit, shape.crossing);
  }
  verdict_counts_[indexOf(mover.verdict)]->add();
  if (context_.emitter.wantsEvidence()) {
    context_.emitter.emit(
        Evidence{visit.epc, spec_.place, nameOf(mover.verdict), pass.load_id,
                 static_cast<std::uint32_t>(shape.reads), shape.first, visit.lastRead(),
                 visit.trace().outline(visit.hasStrength(), spec_.hasDirection())});
  }
  if (mover.passes()) context_.listener.onPass(std::move(pass));

  visit.rest(now, mover.verdict, mover.direction, levels_);
  if (visit.timer_due == kNever) {
    visit.timer_due = now + Visit::kUpkeepPeriod;
    context_.timers.set({visit.timer_due, spec_.place, mover.slot});
  }
  context_.listener.onDecided(visit.epc);
}

void Passage::sight(Group group, Time now) {
  for (const Mover& mover : group) {
    const Visit& visit = *mover.visit;
    const Shape& shape = mover.shape();
    if (visit.sighted || visit.seenOnce() || shape.peak < levels_.doubtfulBelow()) continue;
    const auto level = visit.parkedLevel();
    const bool moves =
        (level ? shape.peak - *level >= kApproach : visit.appeared || shape.rise >= kApproach) ||
        (hasSides() && showsCrossing(mover));
    if (moves && rivalFor(visit, now - 1s, kNever).margin > 0) {
      emitSighting(visits_[mover.slot], visit.lastRead());
    }
  }
}

void Passage::emitSighting(Visit& visit, Time time) {
  visit.sighted = true;
  context_.emitter.emitSighting(visit.epc, spec_.place, visit.began(), time);
}

}  // namespace edge::cleaning
