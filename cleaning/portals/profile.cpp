#include "cleaning/portals/profile.h"

#include <algorithm>
#include <cmath>

namespace edge::cleaning {
namespace {

constexpr Duration kSkirt = 4s;
/// Each read is spread over this time on either side, about one round of a busy reader.
constexpr Duration kBlur = 600ms;

}  // namespace

Profile::Profile(const Group& group)
    : start_(group.start - kSkirt), step_((group.end + kSkirt - start_) / std::int64_t{kBins}) {
  const std::int64_t blur = kBlur / step_ + 1;
  for (const Mover* leader : group.leaders) {
    const auto samples = leader->visit->trace().between(start_, group.end + kSkirt);
    float most = 0;
    for (const Sample& sample : samples) most = std::max(most, sample.power);
    for (const Sample& sample : samples) {
      const float amplitude = std::sqrt(sample.power / most);
      const std::int64_t bin = binOf(sample.time);
      const std::int64_t end = std::min<std::int64_t>(bin + blur, kBins);
      for (auto at = std::max<std::int64_t>(bin - blur + 1, 0); at < end; ++at) {
        heights_[indexOf(sample.side)][static_cast<std::size_t>(at)] +=
            amplitude * static_cast<float>(blur - std::abs(at - bin));
      }
    }
  }
  for (auto& heights : heights_) {
    const float top = std::ranges::max(heights);
    for (float& height : heights) height = top == 0 ? 0 : height / top;
  }
}

double Profile::agreementOf(std::span<const Sample> samples) const {
  double agreeing = 0;
  for (const Sample& sample : samples) {
    const std::int64_t bin = binOf(sample.time);
    if (bin < 0 || bin >= std::int64_t{kBins}) continue;
    agreeing += sample.power * heights_[indexOf(sample.side)][static_cast<std::size_t>(bin)];
  }
  return samples.empty() ? 0 : agreeing / powerOf(samples);
}

}  // namespace edge::cleaning
