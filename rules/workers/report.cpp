#include "rules/workers/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace edge::rules::workers {
namespace {

std::string describeUsage(const Crew::Usage& usage, Duration measured) {
  if (usage.rows_in == 0) return "no events";
  const auto events = static_cast<double>(usage.rows_in);
  return fmt::format(
      "{:.3g} events a second, {:.3g} rows for each, {}", events / toSeconds(measured),
      static_cast<double>(usage.rows_out) / events,
      usage.cost.count() == 0
          ? "too few to time"
          : fmt::format("{:.0f} ns each", static_cast<double>(usage.cost.count()) / events));
}

std::string describeLoad(double load, bool is_measured) {
  if (!is_measured) return "nothing was measured, so each rule counts the same";
  return fmt::format(
      "they took {:.2g}% of a core, and {}", 100 * load,
      load < Balancer::kLoadWorthSharing
          ? fmt::format("stay on one thread below {:.0f}%", 100 * Balancer::kLoadWorthSharing)
          : "so are spread");
}

}  // namespace

std::string reportPlacement(const Crew& crew, const Catalog& catalog, std::size_t workers,
                            Duration measured) {
  const std::vector<Group>& groups = crew.groups().all;
  std::vector<double> loads;
  for (const auto cost : crew.costs()) loads.push_back(std::chrono::duration<double>(cost).count());
  const double busy = std::accumulate(loads.begin(), loads.end(), 0.0);
  const bool is_measured = busy > 0 && measured > 0us;
  for (std::size_t group = 0; group < groups.size() && !is_measured; ++group) {
    loads[group] = static_cast<double>(groups[group].rules.size());
  }
  const double total = std::accumulate(loads.begin(), loads.end(), 0.0);
  const Placement placement = placeEvenly(loads, workers);

  std::string text = fmt::format(
      "  {}\n", describeLoad(is_measured ? busy / toSeconds(measured) : 0, is_measured));
  for (std::size_t worker = 0; std::ranges::count(placement, worker) > 0; ++worker) {
    std::string lines;
    double share = 0;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      if (placement[group] != worker) continue;
      share += loads[group] / total;
      const bool is_bound = groups[group].rules.size() > 1;
      if (is_bound)
        lines += fmt::format("    together for {}:\n", fmt::join(groups[group].bonds, "; "));
      for (const std::size_t rule : groups[group].rules) {
        lines += fmt::format(
            "    {}{}{}\n", is_bound ? "  " : "", catalog[crew.rules()[rule]->plan().stream].name,
            measured > 0us ? ": " + describeUsage(crew.usageOf(rule), measured) : "");
      }
    }
    text += fmt::format("  worker {}, when they are spread: {:.0f}% of the cost\n{}", worker + 1,
                        100 * share, lines);
  }
  return text;
}

}  // namespace edge::rules::workers
