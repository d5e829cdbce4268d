#pragma once

#include <algorithm>

#include "core/time.h"

/// How long a tag must be silent before it has left. Two things are learnt: the rhythm of each
/// tag's reads, and what the tags of its zone have in common. Gaps are in seconds.
namespace edge::cleaning {

/// In Gen2 session 1, a tag that has been read may keep quiet for this long. A longer gap is an
/// outage: something hid the tag, or it is at the edge of the field.
inline constexpr float kLongestRest = 5;

inline float secondsIn(Duration gap) { return static_cast<float>(gap.count()) * 1e-6F; }

/// The gaps between one tag's reads in its zone.
class Rhythm {
 public:
  void addGap(float gap) {
    longest_ = std::max(gap, longest_ * (1 - std::min(gap, kLongestRest) / kLongestMemory));
    watched_ = std::min(watched_ + gap, kLongestMemory);
    // It rises by steps, because an outage or two are not yet a rhythm.
    const float credible = std::min(gap, 2 * std::max(usual_, kLongestRest));
    usual_ += (credible - usual_) * std::min(gap / kUsualMemory, 0.5F);
  }

  /// The longest lately.
  float longest() const { return longest_; }
  /// The gap that the tag spends most of its time in.
  float usual() const { return usual_; }
  /// How long the tag has been read for, up to kLongestMemory.
  float watched() const { return watched_; }

  static void archive(auto& self, auto& archive) {
    archive(self.longest_, self.usual_, self.watched_);
  }

 private:
  /// A tag's surroundings, and so its gaps, change over minutes.
  static constexpr float kLongestMemory = 120;
  static constexpr float kUsualMemory = 30;

  float longest_ = 0;
  float usual_ = 0;
  float watched_ = 0;
};

/// The adaptive timeout of one zone. A tag's own past cannot tell that a body is about to hide it,
/// nor how long the reader takes to come round to a new tag. The zone's other tags can.
class Patience {
 public:
  Duration timeoutFor(const Rhythm& rhythm) const;

  /// Learns from a tag that was read at `time`, after `gap`. `rhythm` is without that gap.
  void addGap(Time time, float gap, const Rhythm& rhythm) {
    const float step = 1 + kRoundStep * std::min(gap, 1.0F);
    round_ = gap > round_ ? round_ * step : std::max(round_ / step, kShortestRound);
    if (rhythm.watched() < 1 || rhythm.longest() > kLongestRest) return;
    well_read_ += std::min(gap, kLongestRest);
    if (gap > kLongestRest || time >= next_fading_) addRareGap(time, gap, rhythm);
  }

  static void archive(auto& self, auto& archive) {
    archive(self.round_, self.well_read_, self.outages_, self.next_fading_);
  }

 private:
  static constexpr float kShortestRound = 0.5F;
  static constexpr float kRoundStep = 1.0F / 32;

  void addRareGap(Time time, float gap, const Rhythm& rhythm);
  /// From 0 to 1: how much of the longest wait even a well-read tag deserves here.
  double proneness() const;

  /// The time the readers take to get round all the tags: a running median of the gaps. Those of
  /// under a second count for less, so that a burst of reads counts as about one.
  float round_ = kShortestRound;
  /// Seconds for which tags were being read well, and how often an outage ended that.
  double well_read_ = 0;
  double outages_ = 0;
  Time next_fading_ = kLongAgo;
};

}  // namespace edge::cleaning
