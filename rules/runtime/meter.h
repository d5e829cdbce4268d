#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/ids.h"
#include "rules/state/timers.h"

namespace edge::rules {

/// Counts what each rule is given, and times a sample of it.
class Meter {
 public:
  using Stopwatch = std::function<std::chrono::nanoseconds()>;

  struct Usage {
    std::uint64_t events = 0;
    std::uint64_t timers = 0;
    /// Estimated from the sample.
    std::chrono::nanoseconds cost{};
  };

  /// Without a stopwatch it only counts.
  Meter(std::size_t rules, Stopwatch stopwatch)
      : by_rank_(rules + 1), stopwatch_(std::move(stopwatch)) {}

  const Usage& usageOf(Rank rank) const { return by_rank_[indexOf(rank)]; }

  /// Does `work`, which is one more of a rule's `counted`.
  template <typename Work>
  void run(Rank rank, std::uint64_t Usage::* counted, Work work) {
    Usage& usage = by_rank_[indexOf(rank)];
    if (++(usage.*counted) % kSampledOneIn != 0) [[likely]]
      return work();
    runTimed(usage, work);
  }

 private:
  static constexpr int kSampledOneIn = 128;

  template <typename Work>
  [[gnu::noinline]] void runTimed(Usage& usage, Work work) {
    if (!stopwatch_) return work();
    const std::chrono::nanoseconds began = stopwatch_();
    work();
    usage.cost += (stopwatch_() - began) * kSampledOneIn;
  }

  std::vector<Usage> by_rank_;
  Stopwatch stopwatch_;
};

}  // namespace edge::rules
