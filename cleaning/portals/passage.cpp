#include "cleaning/portals/passage.h"

#include <algorithm>
#include <string>

namespace edge::cleaning {
namespace {

using LookPeriod = std::chrono::duration<std::int64_t, std::ratio<1, 5>>;

/// Loads that cross closer together than this are one, unless a trigger shows otherwise.
constexpr Duration kGroupReach = 2500ms;
/// A tag that comes later than this after listening began was not lying there all along.
constexpr Duration kFirstInventory = 2s;
/// How long a group that has mostly gone by waits for the rest.
constexpr Duration kGroupWait = 6s;
/// Weak tags come and go, so a group of nothing else must stay silent this long.
constexpr Duration kDoubtfulQuiet = 10s;
/// The same for a group that one side alone has heard, which may be between the two sides' fields.
constexpr Duration kOneSidedQuiet = 5s;

}  // namespace

Passage::Passage(const PortalSpec& spec, const Context& context, const std::vector<Passage*>& all)
    : spec_(spec),
      context_(context),
      all_(all),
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
  if (visit.add(read, role, levels_)) {
    moving_.push_back(slot);
    if (look_due_ == kNever) lookAfter(read.time);
  }
  return is_new ? Intake::kNew : Intake::kRepeat;
}

Slot Passage::admit(const Read& read) {
  if (visits_.size() >= context_.most_tags) {
    last_overflow_ = read.time;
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
  const Time listening_since =
      std::max(context_.timers.started(), context_.listening.resumedAt(spec_.place));
  visit.appeared = read.time - listening_since >= kFirstInventory;
  return slot;
}

void Passage::lookAfter(Time time) {
  look_due_ = std::chrono::floor<LookPeriod>(time) + LookPeriod(1);
  context_.timers.set({look_due_, spec_.place});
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
    visit.timer_due = timer.due + Visit::kUpkeepPeriod;
    context_.timers.set({visit.timer_due, spec_.place, timer.slot});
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
  std::vector<Mover> movers = gatherMovers(now);
  const Duration reach =
      usesTrigger() ? std::min(kGroupReach, trigger_.spacing() * 3 / 5) : kGroupReach;
  std::vector<std::uint64_t> awaited;
  for (const Group group : splitIntoGroups(movers, reach)) {
    if (forced || isReady(group, now)) {
      judge(group, now, forced);
      loads_.closeWindowless(forced);
      continue;
    }
    sight(group, now);
    if (const auto window = trigger_.windowFor(centreOf(group))) awaited.push_back(window->number);
  }
  if (!forced) loads_.closeFinished(now, trigger_, awaited);
}

std::vector<Mover> Passage::gatherMovers(Time now) {
  std::ranges::sort(moving_);
  moving_.erase(std::unique(moving_.begin(), moving_.end()), moving_.end());
  std::erase_if(moving_,
                [&](Slot slot) { return visits_[slot].epc.empty() || !visits_[slot].isMoving(); });
  std::vector<Mover> movers;
  movers.reserve(moving_.size());
  const bool has_sides = hasSides();
  for (const Slot slot : moving_) {
    movers.push_back({slot, &visits_[slot], visits_[slot].progressAt(now, has_sides)});
  }
  return movers;
}

bool Passage::isReady(Group group, Time now) const {
  double gone_by = 0;
  double under_way = 0;
  Time last_silent = kLongAgo;
  bool believed = false;
  std::array<bool, 2> heard{};
  for (const Mover& mover : group) {
    const Shape& shape = mover.shape();
    if (mover.progress == Visit::Progress::kUnderWay) {
      under_way += mover.weight();
      continue;
    }
    gone_by += mover.weight();
    if (mover.progress == Visit::Progress::kSilent) {
      last_silent = std::max(last_silent, mover.visit->lastRead());
    }
    believed |= shape.peak >= levels_.doubtfulBelow() || shape.rise >= 8;
    heard = {heard[0] || shape.heard_inside, heard[1] || shape.heard_outside};
  }
  const Time centre = centreOf(group);
  if (gone_by == 0) return false;
  if (under_way > 0 && now - centre < (gone_by > under_way ? kGroupWait : 4 * kGroupWait))
    return false;
  if (usesTrigger() && now < trigger_.knownBy(centre)) return false;
  if (!believed) return now - last_silent >= kDoubtfulQuiet || now - centre >= 4 * kGroupWait;
  return !hasSides() || (heard[0] && heard[1]) || now - last_silent >= kOneSidedQuiet;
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
