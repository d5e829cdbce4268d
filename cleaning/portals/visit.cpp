#include "cleaning/portals/visit.h"

#include <algorithm>

#include "cleaning/power.h"

namespace edge::cleaning {
namespace {

/// Frequency hopping alone seldom lifts a read this far above the peak of many seconds.
constexpr float kRealRise = 3;
/// What a tag that starts to move takes along of its trace, to show where it came from.
constexpr Duration kLeadIn = 2s;
/// Two sides' fields need not meet, and a tag may be silent for this long between them.
constexpr Duration kBetweenFields = 6s;
/// After this silence, a tag is no longer known to be where it was.
constexpr Duration kAbsence = 10s;
/// Long enough to span the time for which a forklift hides a parked tag.
constexpr Duration kHistory = 30s;
/// What a resting level loses in an upkeep period that does not reach it.
constexpr float kLevelDecay = 3;
/// A tag that is heard this recently, at its peak's level, is still there.
constexpr Duration kJustNow = 1s;
/// Longer than a fade on one channel, and shorter than a forklift takes to leave the field.
constexpr Duration kFading = 300ms;
/// A tag that stands within this many dB of the usual pass is in the portal, not beside it.
constexpr float kInPortal = 6;
/// A tag has come there if its mean has risen by this many dB. From fewer samples, it takes more.
constexpr float kCameNearer = 6;
constexpr std::size_t kSamplesOfApproach = 3;
/// Nothing that goes through stays at its nearest for this long.
constexpr Duration kLongestGlimpse = 8s;

}  // namespace

bool Visit::add(const Read& read, const AntennaRole& role, const Levels& levels) {
  const bool is_first = last_read_ == kLongAgo;
  const std::int16_t centi_dbm = centiDbmOf(read);
  const bool starts =
      is_first || (!moving_ && read.time >= last_read_ &&
                   wakes(read.time, role.side, static_cast<float>(centi_dbm) / 100, levels));
  // One read, long ago, is no sign that the tag has lain here since.
  if (resting_level_.reads() == 1 && read.time - last_read_ > kHistory) resting_level_ = {};
  if (!starts && !moving_) resting_level_.add(role.side, static_cast<float>(centi_dbm) / 100);
  if (starts) {
    moving_ = true;
    sighted = read.time < sighted_until_;
    began_ = read.time;
    const bool bridges = !is_first && read.time - last_read_ < kBetweenFields;
    const Time last_known = bridges ? last_read_ : read.time;
    // A dwelling tag shows that it moves only by fading, when its crossing is already behind it.
    const Time stood_until = dwelling_ ? last_strong_ - kLeadIn : last_known;
    lead_in_ = std::max(history_from_, stood_until - kLeadIn);
  }
  // A backlog from a second reader can hold earlier reads of the same motion.
  if (moving_ && appeared) lead_in_ = std::min(lead_in_, std::max(history_from_, read.time));
  trace_.add(read.time, role, centi_dbm);
  shape_.reset();
  read_again_ = !is_first;
  has_strength_ |= read.centi_dbm.has_value();
  if (read.time > last_read_) last_antennas_ = 0;
  if (read.time >= last_read_) last_antennas_ |= role.bit_in_portal;
  last_read_ = std::max(last_read_, read.time);
  return starts;
}

bool Visit::wakes(Time time, Side side, float dbm, const Levels& levels) {
  if (time - last_read_ > kAbsence) {
    dwelling_.reset();
    appeared = dbm >= levels.near() || !parked_;
    if (appeared) return true;
  }
  if (dbm >= std::max(level_[0], level_[1]) - kHumpDepth) last_strong_ = time;
  const float change = dbm - level_[indexOf(side)];
  const bool fades = change < -kHumpDepth && time - last_strong_ > kFading;
  return change >= kRealRise || (dwelling_ && fades);
}

const Shape& Visit::shape(const Levels& levels) const {
  if (!shape_) {
    const auto all = trace_.samples();
    const auto fresh = trace_.between(lead_in_, kNever);
    // Coarsening may have moved the reads to an earlier sample.
    shape_ = shapeOf(fresh.empty() ? all.last(1) : fresh, levels.edge());
  }
  return *shape_;
}

std::span<const Sample> Visit::historyBefore(Time time) const {
  if (dwelling_) return {};
  return trace_.between(std::max(history_from_, time - kHistory), time);
}

bool Visit::mayLieThere(const Levels& levels) const {
  const Shape& motion = shape(levels);
  return (found_at_start && motion.glimpsed) || (motion.isolated && levels.seesHumps());
}

bool Visit::seemsStill(const Levels& levels) const {
  const Shape& motion = shape(levels);
  if (!motion.glimpsed || dwelling_) return false;
  if (mayLieThere(levels) && motion.hump_end - motion.hump_start > kLongestGlimpse) return true;
  return resting_level_.explains(motion, levels.edge());
}

void Visit::rest(Time now, Verdict verdict, Direction direction, bool with_hump,
                 const Levels& levels) {
  const Shape was = shape(levels);
  const bool went = verdict == Verdict::kPass || verdict == Verdict::kTurnedBack ||
                    verdict == Verdict::kRepeat || verdict == Verdict::kNoTrigger;
  const auto recent = trace_.between(now - (went ? 2 * kJustNow : kUpkeepPeriod), kNever);
  for (const Side side : {Side::kInside, Side::kOutside}) {
    // A tag that has left moves again when it comes back to near its peak.
    const float least = went ? was.peak - kHumpDepth - kRealRise : levels.edge();
    level_[indexOf(side)] = std::max(least, peakOf(recent, side));
  }
  if (verdict == Verdict::kFlood) level_ = {kUnheard, kUnheard};
  if (went && (with_hump || !was.glimpsed)) {
    resting_level_ = {};
  } else if (verdict != Verdict::kOtherPortal && verdict != Verdict::kFlood) {
    // With no hump, even a pass does not show that the tag has left.
    for (const Sample& it : trace_.between(began_, kNever)) resting_level_.add(it.side, it.dbm());
  }
  noteDwelling(now, verdict, levels);
  if (verdict == Verdict::kPass) last_pass_ = {was.crossing, was.peak, direction};
  if (went) history_from_ = std::min(now, was.hump_end + kJustNow);
  if (verdict != Verdict::kFlood) {
    parked_ = !went;
    appeared = false;
  }
  found_at_start = false;
  moving_ = false;
  last_strong_ = now;
}

void Visit::noteDwelling(Time now, Verdict verdict, const Levels& levels) {
  const Shape& was = shape(levels);
  const float level = peakOf(trace_.between(now - 2 * kJustNow, kNever));
  const float in_portal = levels.usualPeak().value_or(levels.near() + 2 * kInPortal) - kInPortal;
  if (verdict != Verdict::kParked || level < std::min(in_portal, was.peak - kHumpDepth) ||
      (!dwelling_ && level < in_portal)) {
    dwelling_.reset();
    return;
  }
  if (!dwelling_ && wasSeenComing(was)) dwelling_ = was.course.opening;
}

bool Visit::wasSeenComing(const Shape& shape) const {
  // Fading puts single reads of a still tag far below its peak, but does not move their mean.
  const auto approach = trace_.between(kLongAgo, shape.hump_start);
  if (approach.empty()) return false;
  const float least = approach.size() < kSamplesOfApproach ? kHumpDepth : kCameNearer;
  const auto standing = trace_.between(shape.hump_start, kNever);
  return std::ranges::any_of(std::array{Side::kInside, Side::kOutside}, [&](Side side) {
    const float before = meanOf(approach, side);
    return meanOf(standing, side) - (before == kUnheard ? peakOf(approach) : before) >= least;
  });
}

bool Visit::keepUp(Time now) {
  if (now - last_read_ > (parked_ ? kParkedMemory : kHistory)) return false;
  trace_.dropBefore(now - kHistory);
  const auto recent = trace_.between(now - kUpkeepPeriod, kNever);
  for (const Side side : {Side::kInside, Side::kOutside}) {
    const float peak = peakOf(recent, side);
    float& level = level_[indexOf(side)];
    if (peak != kUnheard) level = std::max(peak, level - kLevelDecay);
  }
  return true;
}

void Visit::forgetSignal() {
  Visit bare;
  bare.epc = epc;
  bare.sighted = sighted;
  bare.last_pass_ = last_pass_;
  *this = std::move(bare);
}

void Visit::resume(Visit earlier, Time paused, Time listening_since, Time time) {
  const bool still_there = found_at_start;
  const bool was_there = earlier.wasHeard() && paused - earlier.last_read_ <= kAbsence;
  const bool was_sighted = earlier.sighted && (was_there || !earlier.wasHeard());
  if (still_there || earlier.parked_) earlier.shift(std::max(listening_since - paused, Duration{}));
  earlier.last_pass_.interrupted = still_there;
  if (earlier.parked_ || (still_there && was_there)) {
    earlier.timer_due = timer_due;
    *this = std::move(earlier);
  } else {
    last_pass_ = earlier.last_pass_;
  }
  if (still_there && was_sighted) sighted_until_ = time + kBetweenFields;
}

void Visit::shift(Duration by) {
  trace_.shift(by);
  for (Time* time : {&began_, &last_read_, &history_from_, &last_strong_, &last_pass_.crossing}) {
    if (*time != kLongAgo) *time += by;
  }
}

}  // namespace edge::cleaning
