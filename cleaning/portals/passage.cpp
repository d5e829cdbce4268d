#include "cleaning/portals/passage.h"

#include <algorithm>
#include <string>

#include "cleaning/power.h"

namespace edge::cleaning {
namespace {

using LookPeriod = std::chrono::duration<std::int64_t, std::ratio<1, 5>>;

/// A tag that comes later than this after listening began was not lying there all along.
constexpr Duration kFirstInventory = 2s;
/// In session 1, a tag that has just replied may stay silent for up to 5 s.
constexpr Duration kSlowInventory = 6s;
/// How long a tag that may lie there is given to show it, by being read again.
constexpr Duration kSecondGlimpse = 21s;
/// How long after a group's fringe it is watched, to see which tags stayed behind.
constexpr Duration kAftermath = 1500ms;
/// The wait of a group that has not clearly crossed, as it may be between the two sides' fields.
constexpr Duration kBetweenSides = 5s;
/// Even a slow walk through a wide field is over by then.
constexpr Duration kSettleAfter = 20s;
/// A tag that leads no group is a stray once it has come no nearer for this long.
constexpr Duration kStrayAfter = 6s;
/// In a flood, how long a tag has to be read again.
constexpr Duration kSecondRead = 2s;
/// The longest that a stray's verdict waits for groups that it might be in.
constexpr Duration kLongestStrayWait = 30s;

/// In dB: a rise that hopping and passing traffic do not give a tag that lies still.
constexpr float kCameIn = 6;
/// One and a half times as far away as the usual pass, and hardly nearer than Levels::near().
constexpr float kWeakBelowUsual = 7;
constexpr float kWeakAboveNear = 4.5;
constexpr Duration kLongestWeakHump = 3500ms;
/// One pass in twenty.
constexpr double kRareMiss = 3;

/// True for a tag that has been at its nearest for a while, and still is. With no sides to show a
/// crossing, it could be parked, and would draw a load that goes by into its own long hump.
bool isStanding(const Mover& mover, Time now) {
  constexpr Duration kSlowPass = 8s;
  const Shape& shape = mover.shape;
  const bool seen_coming = mover.visit->appeared || shape.hump_start > shape.first;
  return now - shape.hump_end < kAftermath &&
         shape.hump_end - shape.hump_start > (seen_coming ? kSlowPass : kSlowPass / 2);
}

}  // namespace

Passage::Passage(const PortalSpec& spec, const Context& context, const std::vector<Passage*>& all)
    : spec_(spec),
      context_(context),
      all_(all),
      levels_(spec.hasDirection()),
      loads_(spec.place, context),
      evicted_(context.counters["cleaning.dropped.tag_seen_once"]) {
  for (std::size_t index = 0; index <= indexOf(Verdict::kFlood); ++index) {
    const std::string name(nameOf(static_cast<Verdict>(index)));
    verdict_counts_.push_back(&context.counters["cleaning.verdict." + name]);
  }
}

Intake Passage::onRead(const Read& read, const AntennaRole& role) {
  Slot slot = visits_.find(read.epc);
  const bool is_new = slot == kNoSlot;
  if (is_new) slot = admit(read);
  if (slot == kNoSlot) return Intake::kRefused;

  Visit& visit = visits_[slot];
  if (visit.isDuplicate(read, role)) return Intake::kDuplicate;
  levels_.noteRead(role.side, centiDbmOf(read));
  if (visit.add(read, role, levels_)) {
    moving_.push_back(slot);
    if (look_due_ == kNever) lookAfter(read.time);
  }
  return is_new ? Intake::kNew : Intake::kRepeat;
}

Slot Passage::admit(const Read& read) {
  if (visits_.size() >= context_.most_tags) {
    flood_.noteOverflow(read.time);
    const Slot oldest = visits_.oldestSeenOnce();
    if (oldest == kNoSlot) return kNoSlot;
    const Epc epc = visits_[oldest].epc;
    visits_.removeOldestSeenOnce();
    evicted_.add();
    context_.listener.onDecided(epc);
  }
  const Slot slot = visits_.add(read.epc);
  Visit& visit = visits_[slot];
  const Time timer_due = visit.timer_due;
  visit = {};
  visit.epc = read.epc;
  visit.timer_due = timer_due;
  visit.appeared = read.time - listeningSince() >= kFirstInventory;
  visit.found_at_start = read.time - listeningSince() < kSlowInventory;
  if (!paused_.empty()) resumeVisit(slot, read.time);
  return slot;
}

void Passage::onTrigger(Time time, bool blocked) {
  trigger_.onInput(time, blocked, listeningSince());
}

void Passage::lookAfter(Time time) {
  look_due_ = std::chrono::floor<LookPeriod>(time) + LookPeriod(1);
  context_.timers.set({look_due_, spec_.place});
}

void Passage::keepUpLater(Slot slot, Time now) {
  Visit& visit = visits_[slot];
  if (visit.timer_due != kNever) return;
  visit.timer_due = now + Visit::kUpkeepPeriod;
  context_.timers.set({visit.timer_due, spec_.place, slot});
}

void Passage::onTimer(const Timer& timer) {
  if (timer.slot == kNoSlot) {
    look(timer.due, false);
    look_due_ = kNever;
    if (!moving_.empty() || !loads_.empty()) lookAfter(timer.due);
    return;
  }
  Visit& visit = visits_[timer.slot];
  visit.timer_due = kNever;
  if (visit.epc.empty() || visit.isMoving()) return;
  if (visit.keepUp(timer.due)) {
    keepUpLater(timer.slot, timer.due);
  } else {
    visits_.remove(timer.slot);
  }
}

void Passage::flush() {
  const Time now = context_.timers.now();
  trigger_.interrupt(now);
  look(now, true);
  loads_.closeAllAsPartial(trigger_);
}

void Passage::look(Time now, bool forced) {
  levels_.refresh();
  const std::vector<Mover> movers = gatherMovers(now);
  sight(movers, now);

  const Duration always_apart = usesTrigger() ? trigger_.spacing() * 7 / 10 : Duration(1h);
  std::vector<std::uint64_t> awaited;
  Time undecided_from = kNever;
  for (const Group& group : splitIntoGroups(movers, always_apart)) {
    if ((forced || isReady(group, now)) && judge(group, now, forced)) {
      loads_.closeWindowless(forced);
      continue;
    }
    undecided_from = std::min(undecided_from, group.start - group.fringe());
    if (const auto window = trigger_.windowFor(group.centre)) awaited.push_back(window->number);
  }

  for (const Mover& mover : movers) {
    const Shape& shape = mover.shape;
    const bool waits =
        mover.leads || mayYetLead(mover, now) ||
        (mover.visit->lastRead() >= undecided_from && now - shape.peaked < kLongestStrayWait);
    if (mover.visit->isMoving() && (forced || !waits)) {
      conclude(mover, {verdictOnStray(mover, now)}, now);
    }
  }
  if (!forced) loads_.closeFinished(now, trigger_, awaited);
}

std::vector<Mover> Passage::gatherMovers(Time now) {
  std::ranges::sort(moving_);
  moving_.erase(std::unique(moving_.begin(), moving_.end()), moving_.end());
  std::erase_if(moving_,
                [&](Slot slot) { return visits_[slot].epc.empty() || !visits_[slot].isMoving(); });
  FloodWatch::Singles singles;
  for (const Slot slot : moving_) {
    const Visit& visit = visits_[slot];
    if (visit.seenOnce() && peakOf(visit.trace().samples()) >= levels_.near()) {
      singles.add(visit.lastRead());
    }
  }
  flood_.note(singles, now);

  std::vector<Mover> movers;
  for (const Slot slot : moving_) {
    if (!flood_.isFlooded(now) || !visits_[slot].seenOnce()) {
      Mover& mover = movers.emplace_back(moverAt(slot));
      mover.leads = leads(mover) && (hasSides() || !isStanding(mover, now));
    } else if (now - visits_[slot].lastRead() >= kSecondRead) {
      conclude(moverAt(slot), {Verdict::kFlood}, now);
    }
  }
  return movers;
}

Mover Passage::moverAt(Slot slot) const {
  return {slot, &visits_[slot], visits_[slot].shape(levels_)};
}

bool Passage::leads(const Mover& mover) const {
  const Shape& shape = mover.shape;
  const Visit& visit = *mover.visit;
  if (!isNear(mover)) return false;
  if (hasSides() && shape.weakerSide() < levels_.edge() + kClearOfEdge) return false;
  if (goesByFarOff(shape)) return false;
  // A tag that is heard no better than where it lay has not come in.
  const auto before = visit.historyBefore(shape.first);
  const auto rise = [&](Side side) {
    return shape.side_peaks[indexOf(side)] - std::max(peakOf(before, side), levels_.edge());
  };
  if (std::max(rise(Side::kInside), rise(Side::kOutside)) < kCameIn) return false;
  return rivalFor(mover).margin > -kClearlyElsewhere;
}

bool Passage::isNear(const Mover& mover) const {
  const Shape& shape = mover.shape;
  if (shape.peak >= levels_.near()) return true;
  // Goods that absorb the signal make a whole load weak, however near it comes.
  // On a belt a window proves nothing: side lobes hear other cartons while the beam is blocked.
  if (!hasSides() || shape.peak < levels_.nearWithProof() || shape.glimpsed) return false;
  return certainDirectionOf(mover) != Direction::kNone ||
         (usesTrigger() && trigger_.wasBlockedFor(shape.crossing));
}

bool Passage::goesByFarOff(const Shape& shape) const {
  // The farther off a tag goes by, the weaker it is, the longer it takes, and the more antennas
  // miss it.
  const float usual = levels_.usualPeak().value_or(levels_.near() + kWeakBelowUsual + 2);
  const bool weak = shape.peak < std::min(usual - kWeakBelowUsual, levels_.near() + kWeakAboveNear);
  if (weak && shape.hump_end - shape.hump_start > kLongestWeakHump) return true;
  const AntennaSet deaf = ~(context_.listening.downAntennas(spec_.place) | shape.antennas);
  return shape.peak < usual - kWeakBelowUsual / 2 &&
         levels_.surpriseOfMissing(deaf, shape.reads) > kRareMiss;
}

bool Passage::mayYetLead(const Mover& mover, Time now) const {
  const Shape& shape = mover.shape;
  if (now - shape.peaked < kStrayAfter) return true;
  if (!hasSides()) {
    return shape.peak >= levels_.near() && isStanding(mover, now) &&
           now - shape.hump_start < kSettleAfter;
  }
  if (shape.peak < levels_.near() + kHumpDepth || now - shape.peaked >= kSettleAfter) {
    return false;
  }
  // Between antennas that stand far apart, a tag fades from one before it reaches the other.
  const auto recent = mover.visit->trace().between(now - kStrayAfter / 2, kNever);
  return std::min(peakOf(recent, Side::kInside), peakOf(recent, Side::kOutside)) != kUnheard;
}

bool Passage::isReady(const Group& group, Time now) const {
  if (flood_.isUnsure() || mayBeHeardAgain(group, now)) return false;
  if (usesTrigger() && now < trigger_.knownBy(group.centre)) return false;
  const Duration quiet = now - group.end;
  if (quiet < group.fringe() + kAftermath) return group.end - group.start >= kSettleAfter;
  return !hasSides() || quiet >= kBetweenSides || headingOf(group).evident;
}

bool Passage::mayBeHeardAgain(const Group& group, Time now) const {
  if (now - group.start >= kSecondGlimpse || !group.isGlimpsed()) return false;
  if (usesTrigger() && trigger_.windowFor(group.centre)) return false;
  const auto may_lie = [&](const Mover* mover) { return mover->visit->mayLieThere(levels_); };
  const auto is_still = [&](const Mover* mover) { return mover->visit->seemsStill(levels_); };
  return std::ranges::all_of(group.leaders, may_lie) &&
         !std::ranges::all_of(group.leaders, is_still);
}

Time Passage::listeningSince() const {
  return std::max(context_.timers.started(), context_.listening.resumedAt(spec_.place));
}

bool Passage::hasSides() const {
  // With one side down, what is left is a portal with no direction.
  const AntennaSet up = ~context_.listening.downAntennas(spec_.place);
  const bool one_side_down = ((spec_.inside & up) == 0) != ((spec_.outside & up) == 0);
  return spec_.hasDirection() && !one_side_down;
}

bool Passage::usesTrigger() const {
  return spec_.trigger && (!context_.listening.isDown(spec_.trigger->reader) ||
                           context_.listening.isBlind(spec_.place));
}

Time Passage::undecidedSince(const Epc& epc) const {
  const Visit* visit = moving_.empty() ? nullptr : visitOf(epc);
  return visit != nullptr && visit->isMoving() ? visit->began() : kNever;
}

const Visit* Passage::visitOf(const Epc& epc) const {
  const Slot slot = visits_.find(epc);
  return slot == kNoSlot ? nullptr : &visits_[slot];
}

}  // namespace edge::cleaning
