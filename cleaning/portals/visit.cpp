#include "cleaning/portals/visit.h"

#include <algorithm>
#include <cmath>

#include "cleaning/power.h"

namespace edge::cleaning {
namespace {

/// A moving tag has gone when it misses this many reads, within these bounds.
constexpr int kMissedReads = 4;
constexpr Duration kShortestQuiet = 2s;
constexpr Duration kLongestQuiet = 5s;

/// Frequency hopping alone moves the peak of a few seconds by less than this.
constexpr float kRealChange = 6;
/// About twice as far away as at its nearest.
constexpr float kFadedBy = 10;
constexpr Duration kFadeSpan = 3s;

/// Even a slow walk through a wide field is over by then.
constexpr Duration kSettleAfter = 20s;
constexpr Duration kSteadySpan = 6s;
constexpr Duration kLongestMotion = 60s;

/// What a tag that starts to move keeps of its trace, to show where it stood.
constexpr Duration kLeadIn = 3s;
/// After this silence, a tag is no longer known to be where it was.
constexpr Duration kAbsence = 10s;
/// A weak tag that lies near a portal is heard only now and then.
constexpr Duration kParkedMemory = 5min;
/// What a resting level loses in an upkeep period that does not reach it.
constexpr float kLevelDecay = 3;
/// A balance that puts a tag on one side.
constexpr float kOnOneSide = 4;

}  // namespace

bool Visit::add(const Read& read, const AntennaRole& role, const Levels& levels) {
  const bool is_first = last_read_ == kLongAgo;
  const std::int16_t centi_dbm = centiDbmOf(read);
  const bool starts =
      is_first || (!moving_ && read.time >= last_read_ &&
                   wakes(read.time, role.side, static_cast<float>(centi_dbm) / 100, levels));
  if (starts) {
    moving_ = true;
    sighted = false;
    began_ = read.time;
    trace_.dropBefore(parked_ ? read.time - kLeadIn : read.time);
  }
  trace_.add(read.time, role.side, centi_dbm);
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
    origin_.reset();
    dwelling_ = false;
    if (!parked_ || dbm >= levels.doubtfulBelow()) {
      parked_ = false;
      appeared = true;
      return true;
    }
  }
  const float level = std::max(level_[0], level_[1]);
  if (dbm >= level - kFadedBy) last_strong_ = time;
  float& latest_peak = latest_peak_[indexOf(side)];
  latest_peak = std::max(latest_peak, dbm);
  return dbm >= level_[indexOf(side)] + kRealChange ||
         (dwelling_ && time - last_strong_ > kShortestQuiet / 2);
}

const Shape& Visit::shape() const {
  if (!shape_) {
    shape_ = shapeOf(trace_.samples());
    // Whatever happened before it began to move has been released already.
    shape_->crossing = std::max(shape_->crossing, began_);
  }
  return *shape_;
}

Visit::Progress Visit::progressAt(Time now, bool has_sides) const {
  const auto gaps = std::max<std::int64_t>(std::ssize(trace_.samples()) - 1, 1);
  const Duration quiet =
      std::clamp(kMissedReads * shape().length() / gaps, kShortestQuiet, kLongestQuiet);
  if (now - last_read_ >= quiet) return Progress::kSilent;

  if (fadeAt(now) >= kFadedBy) {
    // Between antennas that stand far apart, a tag fades from one before it reaches the other.
    const auto recent = trace_.between(now - kFadeSpan, kNever);
    const auto has_left = [&](Side side) {
      const float peak = peakOf(trace_.samples(), side);
      return peak > shape().peak - kFadedBy && peak - peakOf(recent, side) >= kFadedBy;
    };
    if (!has_sides || (has_left(Side::kInside) && has_left(Side::kOutside))) {
      return Progress::kFaded;
    }
  }
  const Duration age = now - began_;
  const bool settled =
      age >= kLongestMotion || (age >= kSettleAfter && isSteadyAt(now, kSteadySpan));
  return settled ? Progress::kSettled : Progress::kUnderWay;
}

float Visit::fadeAt(Time now) const {
  return shape().peak - peakOf(trace_.between(now - kFadeSpan, kNever));
}

bool Visit::isSteadyAt(Time now, Duration span) const {
  const auto before = trace_.between(now - 2 * span, now - span);
  const auto after = trace_.between(now - span, kNever);
  return std::ranges::all_of(std::array{Side::kInside, Side::kOutside}, [&](Side side) {
    const float change = std::max(peakOf(after, side), shape().weakest) -
                         std::max(peakOf(before, side), shape().weakest);
    return std::abs(change) < kRealChange;
  });
}

std::optional<float> Visit::parkedLevel() const {
  return parked_ ? std::optional(std::max(level_[0], level_[1])) : std::nullopt;
}

void Visit::rest(Time now, Verdict verdict, Direction direction, const Levels& levels) {
  const Shape& was = shape();
  const bool in_view = now - last_read_ < kShortestQuiet;
  const bool stays = verdict == Verdict::kParked || verdict == Verdict::kFaint;
  const auto recent = trace_.between(now - (stays ? kSettleAfter / 2 : kFadeSpan), kNever);
  for (const Side side : {Side::kInside, Side::kOutside}) {
    // A tag that has left moves again when it comes back to near its peak.
    const float least = stays ? was.weakest - kRealChange / 2 : was.peak - kFadedBy - kRealChange;
    float level = std::max(least, stays || in_view ? peakOf(recent, side) : kUnheard);
    if (stays && !in_view) level = std::max(level, peakOf(trace_.samples(), side));
    if (!has_strength_ && peakOf(recent, side) == kUnheard) level = kUnheard;
    level_[indexOf(side)] = level;
  }
  const float level = peakOf(recent);
  dwelling_ = verdict == Verdict::kParked && in_view && level >= levels.doubtfulBelow() &&
              (dwelling_ || level - (was.peak - was.rise) >= kFadedBy);
  noteOrigin(verdict, direction);
  if (verdict == Verdict::kPass) last_pass_ = {was.crossing, was.peak, direction};
  parked_ = in_view || stays;
  moving_ = false;
  appeared = false;
  last_strong_ = now;
  latest_peak_ = {kUnheard, kUnheard};
}

void Visit::noteOrigin(Verdict verdict, Direction direction) {
  const Shape& was = shape();
  const auto side_of = [](float balance) { return balance > 0 ? Side::kOutside : Side::kInside; };
  if (verdict == Verdict::kPass) {
    origin_ = direction == Direction::kOut ? Side::kOutside : Side::kInside;
  } else if (dwelling_) {
    // Standing in the doorway, it has not left the side that it came from.
    if (!origin_ && std::abs(was.opening_balance) >= kOnOneSide) {
      origin_ = side_of(was.opening_balance);
    }
  } else if (std::abs(was.closing_balance) >= kOnOneSide || was.heard_inside != was.heard_outside) {
    origin_ = side_of(was.closing_balance);
  }
}

bool Visit::keepUp(Time now) {
  if (now - last_read_ > (parked_ ? kParkedMemory : kSettleAfter)) return false;
  trace_.dropBefore(now - kSteadySpan);
  for (std::size_t side = 0; side < level_.size(); ++side) {
    if (latest_peak_[side] == kUnheard) continue;
    level_[side] = std::max(latest_peak_[side], level_[side] - kLevelDecay);
  }
  latest_peak_ = {kUnheard, kUnheard};
  return true;
}

}  // namespace edge::cleaning
