#pragma once

#include <algorithm>
#include <cstdint>

#include "core/time.h"

/// How long a tag must be silent before it has left. Two things are learnt: the rhythm of each
/// tag's reads, and the outages that the tags of a zone come back from.
namespace edge::cleaning {

/// The gaps between one tag's reads in one zone, in seconds.
class Rhythm {
 public:
  void addGap(float gap) {
    longest_ = std::max(gap, longest_ * kMemory / (kMemory + gap));
    watched_ = std::min(watched_ + gap, kMemory);
    // Weighted by length: a burst of reads says nothing about the wait for the next burst.
    const float share = std::min(gap / std::max(watched_, kLeast), kMostShare);
    usual_ += (gap - usual_) * share;
  }

  /// The longest lately.
  float longest() const { return longest_; }
  /// The length of the gap that a moment picked at random falls in.
  float usual() const { return usual_; }
  /// How long the tag has been read for, up to kMemory.
  float watched() const { return watched_; }

 private:
  /// A tag's surroundings, and so its gaps, change over minutes.
  static constexpr float kMemory = 120;
  /// One outage is not yet a rhythm.
  static constexpr float kMostShare = 0.125F;
  static constexpr float kLeast = 1e-3F;

  float longest_ = 0;
  float usual_ = 0;
  float watched_ = 0;
};

/// The adaptive timeout of one zone. A body, a forklift or another reader can hide a tag that was
/// being read well, so only the zone's other tags can tell how likely that is.
class Patience {
 public:
  Duration timeoutFor(const Rhythm& rhythm) const;

  /// Learns from a tag that was read again after `gap` seconds. `rhythm` is without that gap.
  void addGap(float gap, const Rhythm& rhythm) {
    calm_ += gap;
    if (gap > kShortestOutage) addOutage(gap, rhythm);
  }

 private:
  static constexpr float kShortestOutage = 2;

  void addOutage(float gap, const Rhythm& rhythm);
  double outage() const;

  /// The seconds of silence to allow for, as of the last outage.
  double outage_ = 0;
  /// Seconds of reading since then, summed over tags.
  double calm_ = 0;
};

}  // namespace edge::cleaning
