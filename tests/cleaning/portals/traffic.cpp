#include "tests/cleaning/portals/traffic.h"

#include <algorithm>
#include <cmath>

namespace edge::test {

Way through(double crossing, double speed) {
  const double half = 6 / std::abs(speed);
  return {{crossing - half, -half * speed}, {crossing + half, half * speed}};
}

std::vector<Epc> tags(std::uint32_t first, std::uint32_t count) {
  std::vector<Epc> epcs;
  epcs.reserve(count);
  for (std::uint32_t at = 0; at < count; ++at) epcs.push_back(tag(first + at));
  std::sort(epcs.begin(), epcs.end());
  return epcs;
}

void Traffic::move(const std::vector<Epc>& epcs, const Way& way, const std::vector<Post>& posts) {
  constexpr double kRound = 1.0 / 6;
  for (const Epc& epc : epcs) {
    const double offset = random_.between(-0.15, 0.15);
    const double gain = random_.between(-3, 3);
    for (std::size_t leg = 1; leg < way.size(); ++leg) {
      const auto [start, from] = way[leg - 1];
      const auto [end, to] = way[leg];
      for (int round = 0; start + round * kRound < end; ++round) {
        for (const Post& post : posts) {
          const double time = start + (round + random_.between(0, 0.9)) * kRound;
          const double away = from + (to - from) * (time - start) / (end - start) - post.position;
          const double dbm = post.dbm + gain + random_.between(-1.5, 1.5) -
                             30 * std::log10(1 + std::pow(away + offset, 2));
          if (dbm > -76) add(time, post.antenna, epc, dbm);
        }
      }
    }
  }
}

void Traffic::add(double time, std::string_view antenna, const Epc& epc,
                  std::optional<double> dbm) {
  reads_.push_back(rig_.makeRead(time, antenna, epc, dbm));
  last_ = std::max(last_, time);
}

void Traffic::block(double start, double end) {
  inputs_.emplace_back(start, true);
  inputs_.emplace_back(end, false);
  last_ = std::max(last_, end);
}

void Traffic::playUntil(double time) {
  const auto feed_before = [&](double limit) {
    const auto rest = std::stable_partition(
        reads_.begin(), reads_.end(), [&](const Read& read) { return read.time < at(limit); });
    rig_.feed({reads_.begin(), rest});
    reads_.erase(reads_.begin(), rest);
  };
  std::ranges::sort(inputs_);
  while (!inputs_.empty() && inputs_.front().first < time) {
    feed_before(inputs_.front().first);
    rig_.input(inputs_.front().first, "r:1", inputs_.front().second);
    inputs_.erase(inputs_.begin());
  }
  feed_before(time);
  rig_.advanceTo(time);
}

void Traffic::play() { playUntil(last_ + 60); }

}  // namespace edge::test
