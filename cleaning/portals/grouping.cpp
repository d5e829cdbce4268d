#include "cleaning/portals/grouping.h"

#include <algorithm>

namespace edge::cleaning {
namespace {

/// More reads than this make a tag's trace little surer.
constexpr int kReadsForFullWeight = 12;
/// Crossings this close are joined at once, which bounds the number of clusters to merge.
constexpr double kSameMoment = 0.2;

struct Cluster {
  std::size_t size = 0;
  double weight = 0;
  /// In seconds after the first crossing.
  double centre = 0;

  void absorb(const Cluster& other) {
    size += other.size;
    weight += other.weight;
    centre += (other.centre - centre) * other.weight / weight;
  }
};

}  // namespace

double Mover::weight() const {
  // A lone read counts for next to nothing, so that a flood of them moves no group.
  if (shape().reads == 1) return 1e-6;
  return static_cast<double>(std::min(shape().reads, kReadsForFullWeight)) / kReadsForFullWeight;
}

std::vector<Group> splitIntoGroups(std::vector<Mover>& members, Duration reach) {
  std::ranges::stable_sort(members, {}, [](const Mover& mover) { return mover.shape().crossing; });
  std::vector<Cluster> clusters;
  double opened = 0;
  for (const Mover& mover : members) {
    const Cluster alone{1, mover.weight(),
                        toSeconds(mover.shape().crossing - members.front().shape().crossing)};
    if (!clusters.empty() && alone.centre - opened < kSameMoment) {
      clusters.back().absorb(alone);
    } else {
      clusters.push_back(alone);
      opened = alone.centre;
    }
  }

  while (clusters.size() > 1) {
    const auto gap_after = [](auto cluster) { return (cluster + 1)->centre - cluster->centre; };
    auto closest = clusters.begin();
    for (auto at = closest + 1; at + 1 != clusters.end(); ++at) {
      if (gap_after(at) < gap_after(closest)) closest = at;
    }
    if (gap_after(closest) >= toSeconds(reach)) break;
    closest->absorb(*(closest + 1));
    clusters.erase(closest + 1);
  }

  std::vector<Group> groups;
  Group rest = members;
  for (const Cluster& cluster : clusters) {
    groups.push_back(rest.first(cluster.size));
    rest = rest.subspan(cluster.size);
  }
  return groups;
}

Time centreOf(Group group) {
  const Time first = group.front().shape().crossing;
  Cluster all;
  for (const Mover& mover : group) {
    if (mover.passes()) all.absorb({1, mover.weight(), toSeconds(mover.shape().crossing - first)});
  }
  return first + fromSeconds(all.centre);
}

}  // namespace edge::cleaning
