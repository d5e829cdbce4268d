#pragma once

#include <span>

#include "cleaning/portals/trace.h"

namespace edge::cleaning {

/// What a trace says about a tag's motion. Strengths are in dBm and differences in dB.
struct Shape {
  Time first;
  Time last;
  /// When it was nearest: the mean time of its reads, weighted by their amplitude. The strongest
  /// read alone is a poor guide, as fading puts it anywhere.
  Time crossing;
  int reads = 0;
  float peak = kUnheard;
  float weakest = kUnheard;
  /// How far the peak stands above the start of the trace, and above its end.
  float rise = 0;
  float fall = 0;

  bool heard_inside = false;
  bool heard_outside = false;
  /// How much more the outside received than the inside, at the start and at the end.
  float opening_balance = 0;
  float closing_balance = 0;
  /// How much later the outside's power came than the inside's, in deviations of the read times.
  float outside_lag = 0;

  Duration length() const { return last - first; }
};

/// There is at least one sample.
Shape shapeOf(std::span<const Sample> samples);

}  // namespace edge::cleaning
