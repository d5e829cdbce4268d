#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "cleaning/portals/trace.h"

namespace edge::cleaning {

/// Which side heard a tag when.
struct Course {
  /// How many dB more the outside received than the inside, as the tag came and as it went.
  float opening = 0;
  float closing = 0;
  /// How much later the outside's power came than the inside's, in deviations of the read times.
  float lag = 0;
  /// The reads by the side that had fewer.
  int fewer_reads = 0;
};

/// What a trace says about a tag's motion. Strengths are in dBm and differences in dB.
struct Shape {
  Time first;
  int reads = 0;
  AntennaSet antennas = 0;
  float peak = kUnheard;
  std::array<float, 2> side_peaks{kUnheard, kUnheard};
  /// When it first came about as near as it ever did.
  Time peaked;
  /// Its reads are too far apart, and too alike, to show a hump. They could be of a tag that went
  /// by, or of one that lies still and is read now and then.
  bool glimpsed = false;
  /// More than that, no side read it twice in the time that a pass takes.
  bool isolated = false;

  /// The hump is the time for which it was less than about twice as far away as at its nearest,
  /// or one side heard it at that side's best.
  Time hump_start;
  Time hump_end;
  /// The mean time of the hump's reads, weighted by their strength, and their deviation from it.
  /// The strongest read alone is a poor guide, as fading puts it anywhere.
  Time centre;
  Duration spread{};

  /// Halfway between the two sides' peaks, or with one side the centre.
  Time crossing;
  Course course;

  float weakerSide() const { return std::min(side_peaks[0], side_peaks[1]); }
};

/// How far below its peak a tag's hump ends.
inline constexpr float kHumpDepth = 10;
/// A side whose peak is less than this above the edge has not had the tag before it.
inline constexpr float kClearOfEdge = 10;

/// There is at least one sample. `edge` is Levels::edge().
Shape shapeOf(std::span<const Sample> samples, float edge);

}  // namespace edge::cleaning
