#include "cleaning/portals/company.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

/// A busy reader comes back to each antenna within this time.
constexpr Duration kTogether = 1s;

}  // namespace

Company::Company(std::span<const std::span<const Sample>> traces) {
  for (const auto samples : traces) {
    for (const Sample& sample : samples) times_[indexOf(sample.side)].push_back(sample.time);
  }
  for (std::vector<Time>& times : times_) std::ranges::sort(times);
}

int Company::loneReadsAmong(std::span<const Sample> samples) const {
  int reads = 0;
  for (const Sample& sample : samples) {
    const std::vector<Time>& times = times_[indexOf(sample.side)];
    const auto next = std::ranges::lower_bound(times, sample.time - kTogether);
    if (next == times.end() || *next > sample.time + kTogether) reads += sample.reads;
  }
  return reads;
}

}  // namespace edge::cleaning
