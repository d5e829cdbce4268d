#include "cleaning/portals/levels.h"

#include <algorithm>
#include <vector>

namespace edge::cleaning {
namespace {

constexpr std::size_t kPassesRemembered = 101;
/// A passive tag a metre or two from an antenna at full power.
constexpr float kFirstGuessOfPeak = -52;
/// The reply falls with the fourth power of distance, so this is about twice as far away.
constexpr float kDoubtfulGap = 10;
constexpr float kFaintGap = 13;
/// A tag in the portal stands at least this far above the edge of the field.
constexpr float kAboveEdge = 8;

}  // namespace

void Levels::Usual::add(float value) {
  latest_.push_back(value);
  if (latest_.size() > kPassesRemembered) latest_.pop_front();
  std::vector<float> sorted(latest_.begin(), latest_.end());
  const auto middle = sorted.begin() + std::ssize(sorted) / 2;
  std::ranges::nth_element(sorted, middle);
  median_ = *middle;
}

void Levels::learn(const Shape& pass) {
  peak_.add(pass.peak);
  weakest_.add(pass.weakest);
}

float Levels::doubtfulBelow() const {
  return peak_.value().value_or(kFirstGuessOfPeak) - kDoubtfulGap;
}

bool Levels::isFaint(float peak) const {
  return peak_.value() && peak < *peak_.value() - kFaintGap &&
         peak < *weakest_.value() + kAboveEdge;
}

}  // namespace edge::cleaning
