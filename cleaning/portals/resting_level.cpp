#include "cleaning/portals/resting_level.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

constexpr std::uint8_t kReadsInMean = 16;
/// After this many reads by one side alone, the other's silence is no accident.
constexpr int kReadsToRuleOutSide = 8;

}  // namespace

void RestingLevel::add(Side side, float dbm) {
  std::uint8_t& reads = reads_[indexOf(side)];
  if (reads < kReadsInMean) ++reads;
  float& mean = mean_[indexOf(side)];
  mean += (dbm - mean) / static_cast<float>(reads);
}

bool RestingLevel::explains(const Shape& shape, float edge) const {
  const float if_unheard = reads() < kReadsToRuleOutSide ? std::max(mean_[0], mean_[1]) : edge;
  const auto rise = [&](std::size_t side) {
    return shape.side_peaks[side] - (reads_[side] == 0 ? if_unheard : mean_[side]);
  };
  return reads() > 0 && std::max(rise(0), rise(1)) < kHumpDepth;
}

}  // namespace edge::cleaning
