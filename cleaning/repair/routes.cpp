#include "cleaning/repair/routes.h"

#include <fmt/core.h>

#include <algorithm>

namespace edge::cleaning {
namespace {

/// Each movement at a checkpoint is looked up in each route.
constexpr std::size_t kMostRoutes = 1000;
constexpr std::size_t kMostCheckpoints = 64;

/// "door-1" or "door-1:out".
Checkpoint checkpointIn(const Setting& given, const Layout& layout) {
  const std::string text = given.text();
  const std::size_t colon = text.find(':');
  Checkpoint checkpoint{layout.placeNamed(given, text.substr(0, colon))};
  if (colon == std::string::npos) return checkpoint;

  const std::string way = text.substr(colon + 1);
  if (way != "in" && way != "out")
    given.fail(fmt::format("{} must end in :in or :out", quote(text)));
  if (layout.isZone(checkpoint.place) || !layout.portal(checkpoint.place).hasDirection()) {
    given.fail(fmt::format(
        "{} has a direction, which needs a portal with inside and outside antennas", quote(text)));
  }
  checkpoint.direction = way == "in" ? Direction::kIn : Direction::kOut;
  return checkpoint;
}

}  // namespace

Routes::Routes(const Setting& tables, const Layout& layout)
    : is_checkpoint_(layout.places().size()) {
  for (const Setting& table : tables.namedEntries()) {
    if (routes_.size() == kMostRoutes) {
      table.fail(fmt::format("a site has at most {} routes", kMostRoutes));
    }
    table.allowOnly({"checkpoints", "within", "include", "exclude"});
    Route& route = routes_.emplace_back(Route{{}, EpcFilter(table)});
    if (const auto given = table["within"]) route.within = given.duration(1s, 365 * 24h);

    const std::vector<Setting> items = table["checkpoints"].items();
    if (items.size() < 2 || items.size() > kMostCheckpoints) {
      table["checkpoints"].fail(
          fmt::format("must list 2 to {} zones or portals, in order", kMostCheckpoints));
    }
    for (const Setting& item : items) {
      const Checkpoint checkpoint = checkpointIn(item, layout);
      if (std::ranges::count(route.checkpoints, checkpoint.place, &Checkpoint::place) != 0) {
        item.fail(fmt::format("{} is on this route twice; declare the way back as another route",
                              quote(layout.places()[indexOf(checkpoint.place)].name)));
      }
      route.checkpoints.push_back(checkpoint);
      is_checkpoint_[indexOf(checkpoint.place)] = true;
    }
  }
}

std::optional<std::vector<Checkpoint>> Routes::between(const Epc& epc, Checkpoint from,
                                                       Checkpoint to, Duration took) const {
  const auto fits = [](Checkpoint seen) {
    return [seen](Checkpoint declared) {
      return declared.place == seen.place &&
             (declared.direction == Direction::kNone || declared.direction == seen.direction);
    };
  };
  std::optional<std::vector<Checkpoint>> agreed;
  for (const Route& route : routes_) {
    const auto first = std::ranges::find_if(route.checkpoints, fits(from));
    const auto last = std::ranges::find_if(route.checkpoints, fits(to));
    if (first >= last || last == route.checkpoints.end()) continue;
    if (took > route.within || !route.epcs.allows(epc)) continue;
    if (!agreed) agreed.emplace(first + 1, last);
    std::erase_if(*agreed, [&](Checkpoint one) { return std::find(first, last, one) == last; });
  }
  return agreed;
}

}  // namespace edge::cleaning
