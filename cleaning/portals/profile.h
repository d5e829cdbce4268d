#pragma once

#include <array>
#include <span>

#include "cleaning/portals/grouping.h"

namespace edge::cleaning {

/// How strongly each side heard a group's leaders over time: the pattern that the reads of its
/// other tags should follow, whether it sped through or stopped halfway.
class Profile {
 public:
  explicit Profile(const Group& group);

  /// From 0 to 1: how far the power of `samples` fell where the group's did.
  double agreementOf(std::span<const Sample> samples) const;

 private:
  static constexpr std::size_t kBins = 96;

  /// May lie outside the bins.
  std::int64_t binOf(Time time) const { return (time - start_ + step_) / step_ - 1; }

  Time start_;
  Duration step_;
  /// By side, each with a top of 1.
  std::array<std::array<float, kBins>, 2> heights_{};
};

}  // namespace edge::cleaning
