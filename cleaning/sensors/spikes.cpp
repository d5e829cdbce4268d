#include "cleaning/sensors/spikes.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace edge::cleaning {
namespace {

/// Readings from which to learn how restless the sensor is, before any is doubted.
constexpr int kReadingsToLearn = 4;
/// In the sensor's own unit. It keeps a quiet probe's last digit, or a contact's 0 and 1, in.
constexpr double kLeastJump = 4;
constexpr double kJumpOverUnrest = 4;
/// For each reading, so that an event is forgotten after a few dozen.
constexpr double kUnrestKept = 0.9;
/// A bad contact lasts for one or two readings.
constexpr std::size_t kLongestSpike = 2;
/// Two values are at one level when they differ by no more than this share of the jump.
constexpr double kSameLevel = 0.1;

}  // namespace

std::vector<SpikeJudge::Judged> SpikeJudge::add(Measurement reading) {
  std::vector<Judged> judged;
  if (isHolding()) {
    if (isBack(reading.value)) {
      for (const Measurement& held : std::exchange(held_, {})) {
        judged.push_back({held, Verdict::kSpike});
      }
    } else if (held_.size() < kLongestSpike && isStillAway(reading.value)) {
      held_.push_back(reading);
      return judged;
    } else {
      // The step is under way, so this reading is part of it.
      held_.push_back(reading);
      return release();
    }
  }
  if (isJump(reading.value)) {
    held_.push_back(reading);
  } else {
    believe(reading.value);
    judged.push_back({reading, Verdict::kOrdinary});
  }
  return judged;
}

std::vector<SpikeJudge::Judged> SpikeJudge::release() {
  std::vector<Judged> judged;
  for (const Measurement& held : std::exchange(held_, {})) {
    believe(held.value);
    judged.push_back({held, Verdict::kStep});
  }
  return judged;
}

void SpikeJudge::recall(Measurement reading, bool believed) {
  std::erase_if(held_, [&](const Measurement& held) { return held.time <= reading.time; });
  if (believed) believe(reading.value);
}

bool SpikeJudge::isJump(double value) const {
  if (!check_.on || believed_ < (check_.fixed ? 1 : kReadingsToLearn)) return false;
  const double limit = check_.fixed.value_or(std::max(kLeastJump, kJumpOverUnrest * unrest_));
  return std::abs(value - level_) > limit;
}

double SpikeJudge::toleranceAfter(const Measurement& held) const {
  const double jump = std::abs(held.value - level_);
  return std::clamp(2 * unrest_, kSameLevel * jump, jump / 3);
}

bool SpikeJudge::isBack(double value) const {
  // A probe that cools keeps a share of its last excess, so the smallest jump is the measure.
  return std::ranges::all_of(held_, [&](const Measurement& held) {
    return std::abs(value - level_) <= toleranceAfter(held);
  });
}

bool SpikeJudge::isStillAway(double value) const {
  return isJump(value) || std::abs(value - held_.front().value) <= toleranceAfter(held_.front());
}

void SpikeJudge::believe(double value) {
  if (believed_ > 0) unrest_ = std::max(kUnrestKept * unrest_, std::abs(value - level_));
  level_ = value;
  believed_ = std::min(believed_ + 1, kReadingsToLearn);
}

}  // namespace edge::cleaning
