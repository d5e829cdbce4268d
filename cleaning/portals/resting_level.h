#pragma once

#include <array>
#include <cstdint>

#include "cleaning/portals/shape.h"

namespace edge::cleaning {

/// How each side usually hears a tag where it lies. It is a mean over reads, not over time, so it
/// also holds for a tag that is read too seldom for its trace to say.
class RestingLevel {
 public:
  void add(Side side, float dbm);
  int reads() const { return reads_[0] + reads_[1]; }
  /// True when the motion came no nearer than fading can make a still tag seem.
  bool explains(const Shape& shape, float edge) const;

  static void archive(auto& self, auto& archive) { archive(self.mean_, self.reads_); }

 private:
  std::array<float, 2> mean_{kUnheard, kUnheard};
  std::array<std::uint8_t, 2> reads_{};
};

}  // namespace edge::cleaning
