#pragma once

#include <deque>
#include <optional>

#include "cleaning/portals/shape.h"

namespace edge::cleaning {

/// How strongly one portal hears the tags that really go through, learnt from its latest passes.
/// It takes the place of an RSSI threshold.
class Levels {
 public:
  void learn(const Shape& pass);

  /// A tag that peaks below this is not believed on its strength alone.
  float doubtfulBelow() const;
  /// True for a tag so far below the usual pass, and so near the least that the reader can hear,
  /// that it was never in the portal. Never true before a pass has been seen.
  bool isFaint(float peak) const;

 private:
  /// The median of the latest values.
  class Usual {
   public:
    void add(float value);
    std::optional<float> value() const { return median_; }

   private:
    std::deque<float> latest_;
    std::optional<float> median_;
  };

  Usual peak_;
  Usual weakest_;
};

}  // namespace edge::cleaning
