#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace edge::rules::workers {

/// By group: its worker. Those in use are numbered from 0 with no gap.
using Placement = std::vector<std::size_t>;

/// The dearest group first, each to the worker that has least so far. It takes no more workers than
/// lighten the heaviest.
Placement placeEvenly(std::span<const double> loads, std::size_t workers);

/// Decides from what the rules cost when to place them anew. Moving a rule copies its state, so it
/// waits for a gain that is clear and has lasted.
class Balancer {
 public:
  using Nanoseconds = std::chrono::nanoseconds;

  /// Of one core. Below this the rules are not what holds the agent up.
  static constexpr double kLoadWorthSharing = 0.5;

  Balancer(std::size_t groups, std::size_t workers, Nanoseconds now);

  bool isDue(Nanoseconds now) const { return now >= next_review_; }

  /// `costs` are each group's in all so far. Gives a placement to take up, if there is a better.
  std::optional<Placement> review(std::span<const Nanoseconds> costs, const Placement& present,
                                  Nanoseconds now);

  /// Keeps moves to a small share of the time.
  void noteMove(Nanoseconds began, Nanoseconds ended);

 private:
  std::optional<Placement> betterThan(const Placement& present) const;

  std::size_t workers_;
  Nanoseconds last_review_;
  Nanoseconds next_review_;
  std::vector<Nanoseconds> last_costs_;
  /// By group, in cores, smoothed.
  std::vector<double> loads_;
  int reviews_in_favour_ = 0;
};

}  // namespace edge::rules::workers
