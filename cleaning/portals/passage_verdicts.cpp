// The part of Passage that judges a group and reports what it found.

#include <algorithm>

#include "cleaning/portals/membership.h"
#include "cleaning/portals/passage.h"

namespace edge::cleaning {
namespace {

/// A tag that was at its nearest this recently has not left.
constexpr Duration kStillThere = 2s;
/// A group that began this soon after listening did was probably under way before.
constexpr Duration kCutOff = 2s;
/// One of a load's leaders, at least, rises this many dB above how it is heard otherwise.
constexpr float kStandsOut = 8;

/// How long after its end a group may wait while a tag's odds are less than sure.
struct Grace {
  double sure_odds;
  Duration wait;
};
constexpr Grace kAtDoors{4, 6500ms};
/// With no sides, where the next carton is close behind.
constexpr Grace kOnBelts{2, 5500ms};

/// Nothing goes round and through again this fast.
constexpr Duration kShortestLap = 4s;
/// Within this time, a second pass must be as convincing as the first.
constexpr Duration kEcho = 20s;
constexpr float kAsStrong = 6;

bool isRepeat(const Mover& mover, const Heading& heading) {
  const Visit::LastPass& last = mover.visit->lastPass();
  if (last.crossing <= mover.shape.crossing - kEcho) return false;
  if (last.interrupted) return !heading.evident || heading.direction == last.direction;
  const Duration since = mover.shape.crossing - last.crossing;
  if (heading.direction == Direction::kNone) {
    return since < kShortestLap || mover.shape.peak < last.peak - kAsStrong;
  }
  return !heading.evident || (heading.direction == last.direction && since < kEcho / 2);
}

bool roseAndFell(const Mover* mover) {
  const Shape& shape = mover->shape;
  return shape.first < shape.hump_start && shape.hump_end < mover->visit->lastRead();
}

}  // namespace

bool Passage::judge(const Group& group, Time now, bool forced) {
  const float margin = marginOf(group);
  const Ruling ruling = ruleOn(group, margin, forced ? kNever : now);
  const Direction direction = ruling.heading.direction;
  std::vector<Candidate> candidates;
  if (ruling.verdict == Verdict::kPass) candidates = weigh(group, direction, margin);

  // A stray gives itself away by being heard again, so a little more time settles most doubts.
  const Grace& grace = hasSides() ? kAtDoors : kOnBelts;
  const auto in_doubt = [&](const Candidate& it) { return std::abs(it.odds) < grace.sure_odds; };
  if (!forced && now - group.end < grace.wait && std::ranges::any_of(candidates, in_doubt)) {
    return false;
  }
  report(group, ruling, candidates, now);

  for (const Mover* mover : group.leaders) {
    if (!mover->visit->isMoving()) continue;
    if (ruling.verdict != Verdict::kPass) {
      conclude(*mover, ruling, now);
      continue;
    }
    // One that came nearer still, or went the other way, is left to form a group of its own.
    const bool apart = mover->shape.peaked > group.end + group.fringe() ||
                       (hasSides() && contradicts(*mover, direction));
    if (!apart || forced) conclude(*mover, {verdictOnStray(*mover, now)}, now);
  }
  return true;
}

Passage::Ruling Passage::ruleOn(const Group& group, float margin, Time now) const {
  Ruling ruling;
  if (hasSides()) ruling.heading = headingOf(group);
  const bool stays = now != kNever && now - group.end < kStillThere;
  const auto lies_still = [&](const Mover* it) { return liesStill(*it, ruling.heading.direction); };
  ruling.with_hump = !group.isGlimpsed();
  if (margin < 0) {
    ruling.verdict = Verdict::kOtherPortal;
  } else if ((stays && !ruling.heading.evident) || std::ranges::all_of(group.leaders, lies_still)) {
    ruling.verdict = Verdict::kParked;
  } else if (hasSides() && ruling.heading.direction == Direction::kNone) {
    ruling.verdict = Verdict::kTurnedBack;
  }
  ruling.whole = ruling.confidence =
      chanceOf(2 * margin) * (hasSides() ? chanceOf(ruling.heading.odds) : 1);
  return ruling;
}

bool Passage::liesStill(const Mover& mover, Direction direction) const {
  // Where each tag is reported once, one that comes straight back is heard just as when it went.
  const Direction last = mover.visit->lastPass().direction;
  const bool comes_back = !mover.visit->wasParked() && last != Direction::kNone &&
                          direction != Direction::kNone && direction != last;
  return !comes_back && mover.visit->seemsStill(levels_);
}

Membership Passage::membershipOf(const Group& group, Direction direction) const {
  return {group, direction, levels_, ~context_.listening.downAntennas(spec_.place),
          [this](const Epc& epc) { return visitsOf(epc); }};
}

std::vector<Passage::Candidate> Passage::weigh(const Group& group, Direction direction,
                                               float margin) const {
  const Membership membership = membershipOf(group, direction);
  std::vector<Candidate> candidates;
  const bool glimpsed = group.isGlimpsed();
  bool stands_out = false;
  for (const auto* movers : {&group.leaders, &group.others}) {
    for (const Mover* mover : *movers) {
      if (!mover->visit->isMoving() || (hasSides() && contradicts(*mover, direction))) continue;
      if (glimpsed && liesStill(*mover, direction)) continue;
      const float own = rivalFor(*mover, group).margin;
      if (own < std::min(-kClearlyElsewhere, margin - 2 * kClearlyElsewhere)) continue;
      const Signs signs = membership.signsOf(*mover->visit);
      const double odds = membership.oddsOf(signs, mover->leads);
      candidates.push_back({mover, odds});
      stands_out |=
          mover->leads && odds > 0 && std::max(signs.contrast, signs.handover) >= kStandsOut;
    }
  }
  if (!stands_out) candidates.clear();
  return candidates;
}

void Passage::report(const Group& group, Ruling ruling, std::span<const Candidate> candidates,
                     Time now) {
  if (candidates.empty()) return;
  levels_.noteLoad(ruling.with_hump);
  if (usesTrigger()) {
    // The window of a load that was under way when listening began may have been missed.
    const bool cut_off = group.start < listeningSince() + kCutOff;
    if (!cut_off) trigger_.learn(group.centre);
    ruling.window = trigger_.windowFor(group.centre, (group.end - group.start) / 2 + 1s);
    if (!ruling.window && !cut_off) ruling.verdict = Verdict::kNoTrigger;
    if (ruling.window && loads_.isClosed(*ruling.window, ruling.heading.direction)) {
      // The window is another load's. Tags that plainly went by are reported without it.
      ruling.window.reset();
      if (!ruling.heading.evident && std::ranges::none_of(group.leaders, roseAndFell)) {
        ruling.verdict = Verdict::kNoTrigger;
      }
    }
  }
  for (const Candidate& it : candidates) ruling.whole *= chanceOf(std::abs(it.odds));
  for (const auto& [mover, odds] : candidates) {
    if (odds <= 0) continue;
    Ruling own = ruling;
    own.confidence *= chanceOf(odds);
    if (own.verdict == Verdict::kPass && isRepeat(*mover, own.heading)) {
      own.verdict = Verdict::kRepeat;
    }
    conclude(*mover, own, now);
  }
}

Verdict Passage::verdictOnStray(const Mover& mover, Time now) const {
  if (rivalFor(mover).margin < 0) return Verdict::kOtherPortal;
  if (now - mover.shape.hump_end < kStillThere || mover.visit->wasParked()) return Verdict::kParked;
  if (mover.visit->seemsStill(levels_)) return Verdict::kParked;
  return hasSides() && mover.shape.peak >= levels_.near() ? Verdict::kTurnedBack : Verdict::kFaint;
}

void Passage::conclude(const Mover& mover, const Ruling& ruling, Time now) {
  Visit& visit = visits_[mover.slot];
  const Shape& shape = mover.shape;
  const bool passes = ruling.verdict == Verdict::kPass;
  // Whatever happened before it began to move has been released already.
  const Time crossing = std::max(shape.crossing, visit.began());
  Pass pass{visit.epc,   spec_.place, ruling.heading.direction, "", ruling.confidence,
            shape.first, crossing};
  if (passes) {
    const bool seen_leaving = ruling.heading.evident || visit.lastRead() > shape.hump_end;
    pass.uncertain = context_.listening.hasEnded() && !seen_leaving;
    loads_.add(pass, ruling.whole, ruling.window, now);
    levels_.notePass(visit.trace().between(shape.first, kNever));
    if (!visit.sighted) emitSighting(visit, crossing);
  } else if (!mover.leads && shape.peak >= levels_.near()) {
    levels_.noteStray(shape.peak);
  }
  if (ruling.verdict == Verdict::kOtherPortal) {
    if (const Passage* rival = rivalFor(mover).passage) {
      visit.conceded_to = rival->spec_.place;
      visit.conceded_at = shape.centre;
    }
  }
  verdict_counts_[indexOf(ruling.verdict)]->add();
  if (context_.emitter.wantsEvidence()) {
    context_.emitter.emit(
        Evidence{visit.epc, spec_.place, nameOf(ruling.verdict), pass.load_id,
                 static_cast<std::uint32_t>(shape.reads), shape.first, visit.lastRead(),
                 visit.trace().outline(shape.first, visit.hasStrength(), spec_.hasDirection())});
  }
  if (passes) context_.listener.onPass(std::move(pass));

  visit.rest(now, ruling.verdict, ruling.heading.direction, ruling.with_hump, levels_);
  keepUpLater(mover.slot, now);
  context_.listener.onDecided(visit.epc);
}

}  // namespace edge::cleaning
