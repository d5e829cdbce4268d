#include "rules/workers/balancer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace edge::rules::workers {
namespace {

constexpr std::chrono::milliseconds kReviewInterval(250);
/// Costs are sampled, and one sample that the system interrupted counts many times over.
constexpr double kWeightOfNews = 0.5;
constexpr double kLoadWorthKeepingApart = 0.1;
constexpr double kLeastGain = 1.1;
constexpr int kReviewsToSpread = 3;
/// A lull should not cost two moves.
constexpr int kReviewsToGather = 40;
constexpr int kTimeBetweenMoves = 20;

double heaviestOf(std::span<const double> loads, const Placement& placement) {
  std::vector<double> by_worker(loads.size() + 1);
  for (std::size_t group = 0; group < loads.size(); ++group)
    by_worker[placement[group]] += loads[group];
  return std::ranges::max(by_worker);
}

bool isOnOneWorker(const Placement& placement) {
  return std::ranges::all_of(placement, [](std::size_t worker) { return worker == 0; });
}

}  // namespace

Placement placeEvenly(std::span<const double> loads, std::size_t workers) {
  Placement placement(loads.size());
  const double total = std::accumulate(loads.begin(), loads.end(), 0.0);
  if (total <= 0) return placement;
  std::vector<std::size_t> order(loads.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t group) { return std::pair(-loads[group], group); });
  const auto useful = static_cast<std::size_t>(std::ceil(total / loads[order.front()] - 1e-9));
  std::vector<double> by_worker(std::clamp<std::size_t>(useful, 1, workers));
  for (const std::size_t group : order) {
    const auto lightest = std::ranges::min_element(by_worker);
    *lightest += loads[group];
    placement[group] = static_cast<std::size_t>(lightest - by_worker.begin());
  }
  return placement;
}

Balancer::Balancer(std::size_t groups, std::size_t workers, Nanoseconds now)
    : workers_(workers), last_review_(now), next_review_(now), loads_(groups) {}

std::optional<Placement> Balancer::review(std::span<const Nanoseconds> costs,
                                          const Placement& present, Nanoseconds now) {
  const Nanoseconds elapsed = now - std::exchange(last_review_, now);
  next_review_ = now + kReviewInterval;
  for (std::size_t group = 0; group < last_costs_.size(); ++group) {
    const double load = std::chrono::duration<double>(costs[group] - last_costs_[group]) / elapsed;
    loads_[group] += kWeightOfNews * (load - loads_[group]);
  }
  last_costs_.assign(costs.begin(), costs.end());

  std::optional<Placement> better = betterThan(present);
  reviews_in_favour_ = better ? reviews_in_favour_ + 1 : 0;
  if (!better ||
      reviews_in_favour_ < (isOnOneWorker(*better) ? kReviewsToGather : kReviewsToSpread)) {
    return std::nullopt;
  }
  reviews_in_favour_ = 0;
  return better;
}

std::optional<Placement> Balancer::betterThan(const Placement& present) const {
  const double total = std::accumulate(loads_.begin(), loads_.end(), 0.0);
  if (total < kLoadWorthKeepingApart && !isOnOneWorker(present)) return Placement(present.size());
  const double heaviest = heaviestOf(loads_, present);
  if (heaviest < kLoadWorthSharing) return std::nullopt;
  Placement even = placeEvenly(loads_, workers_);
  if (heaviest < kLeastGain * heaviestOf(loads_, even)) return std::nullopt;
  return even;
}

void Balancer::noteMove(Nanoseconds began, Nanoseconds ended) {
  last_review_ = ended;
  next_review_ =
      ended + std::max<Nanoseconds>(kReviewInterval, kTimeBetweenMoves * (ended - began));
}

}  // namespace edge::rules::workers
