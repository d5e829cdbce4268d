#pragma once

#include <span>

#include "core/observation.h"

namespace edge::cleaning {

/// Takes a site's inputs in the order of their times. The exception is an input that came too late
/// to be put in its place, which keeps its own time.
class OrderedSink {
 public:
  virtual ~OrderedSink() = default;

  virtual void onReads(std::span<const Read> reads) = 0;
  virtual void onObservation(const Observation& observation) = 0;

  /// All that `reader` heard up to `progress` has been passed on.
  virtual void onProgress(ReaderId reader, Time progress) = 0;

  /// Nothing before `now` is still expected.
  virtual void advanceTo(Time now) = 0;
};

}  // namespace edge::cleaning
