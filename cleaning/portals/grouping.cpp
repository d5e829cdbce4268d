#include "cleaning/portals/grouping.h"

#include <cmath>

namespace edge::cleaning {
namespace {

/// More reads than this make a tag's trace little surer.
constexpr int kReadsForFullWeight = 12;
/// Centres this close are joined at once, which bounds the number of clusters to merge.
constexpr double kSameMoment = 0.2;
/// No two loads cross within this many seconds, or this many of their tags' spreads.
constexpr double kLeastHeadway = 1.2;
constexpr double kSpreadsApart = 2.2;
/// A tag or two that are this near a load are on it, and have a null towards the antenna.
constexpr std::size_t kMostStragglers = 2;
constexpr double kStragglerSpreads = 4.2;

/// Some leaders that follow each other in time. Times are in seconds after the first leader.
struct Cluster {
  std::size_t size = 0;
  double weight = 0;
  double centre = 0;
  /// The mean of its tags' own spreads.
  double spread = 0;
  /// The means of its humps' ends.
  double start = 0;
  double end = 0;

  bool spans(double time) const { return start <= time && time <= end; }
  void absorb(const Cluster& other) {
    size += other.size;
    weight += other.weight;
    for (const auto mean : {&Cluster::centre, &Cluster::spread, &Cluster::start, &Cluster::end}) {
      this->*mean += (other.*mean - this->*mean) * other.weight / weight;
    }
  }
};

bool areOneLoad(const Cluster& one, const Cluster& other) {
  const auto& [light, heavy] = std::minmax(
      one, other, [](const Cluster& a, const Cluster& b) { return a.weight < b.weight; });
  const double gap = std::abs(one.centre - other.centre);
  if (gap < std::max(kLeastHeadway, kSpreadsApart * heavy.spread)) return true;
  // A load that stops in the portal has some tags at their best before the stop and some after.
  const bool is_small = light.weight * 2 < heavy.weight;
  if (light.spans(heavy.centre) && (is_small || heavy.spans(light.centre))) return true;
  return is_small && light.size <= kMostStragglers && gap < kStragglerSpreads * heavy.spread;
}

/// Joining by centres, not by nearest members, keeps a straggler from bridging two loads.
void mergeClosest(std::vector<Cluster>& clusters, double always_apart) {
  while (true) {
    auto closest = clusters.end();
    double least = always_apart;
    for (auto at = clusters.begin(); at + 1 < clusters.end(); ++at) {
      const double gap = (at + 1)->centre - at->centre;
      if (gap >= least || !areOneLoad(*at, *(at + 1))) continue;
      least = gap;
      closest = at;
    }
    if (closest == clusters.end()) return;
    closest->absorb(*(closest + 1));
    clusters.erase(closest + 1);
  }
}

Group groupOf(std::span<const Mover* const> leaders) {
  return {.leaders = {leaders.begin(), leaders.end()},
          .centre = medianOf(leaders, [](const Mover& it) { return it.shape.crossing; }),
          .start = medianOf(leaders, [](const Mover& it) { return it.shape.hump_start; }),
          .end = medianOf(leaders, [](const Mover& it) { return it.shape.hump_end; }),
          .peak = medianOf(leaders, [](const Mover& it) { return it.shape.peak; })};
}

}  // namespace

double Mover::weight() const {
  return static_cast<double>(std::min(shape.reads, kReadsForFullWeight)) / kReadsForFullWeight;
}

Duration Group::fringe() const { return std::clamp<Duration>((end - start) / 2, 1s, 2s); }

bool Group::isGlimpsed() const {
  return std::ranges::all_of(leaders, [](const Mover* mover) { return mover->shape.glimpsed; });
}

std::vector<Group> splitIntoGroups(std::span<const Mover> movers, Duration always_apart) {
  std::vector<const Mover*> leaders;
  for (const Mover& mover : movers) {
    if (mover.leads) leaders.push_back(&mover);
  }
  if (leaders.empty()) return {};
  std::ranges::stable_sort(leaders, {}, [](const Mover* mover) { return mover->shape.crossing; });

  std::vector<Cluster> clusters;
  double opened = 0;
  for (const Mover* mover : leaders) {
    const auto seconds = [&](Time time) {
      return toSeconds(time - leaders.front()->shape.crossing);
    };
    const Shape& shape = mover->shape;
    const Cluster alone{1,
                        mover->weight(),
                        seconds(shape.crossing),
                        toSeconds(shape.spread),
                        seconds(shape.hump_start),
                        seconds(shape.hump_end)};
    if (!clusters.empty() && alone.centre - opened < kSameMoment) {
      clusters.back().absorb(alone);
    } else {
      clusters.push_back(alone);
      opened = alone.centre;
    }
  }
  mergeClosest(clusters, toSeconds(always_apart));

  std::vector<Group> groups;
  std::span<const Mover* const> rest = leaders;
  for (const Cluster& cluster : clusters) {
    groups.push_back(groupOf(rest.first(cluster.size)));
    rest = rest.subspan(cluster.size);
  }
  for (const Mover& mover : movers) {
    if (mover.leads) continue;
    const auto distance = [&](const Group& group) {
      return std::chrono::abs(group.centre - mover.shape.centre);
    };
    std::ranges::min_element(groups, {}, distance)->others.push_back(&mover);
  }
  return groups;
}

}  // namespace edge::cleaning
