// Holds the simulator to the statistics of real logs, which docs/simulator.md lists beside its own.
// `readers-tests -ts=calibration -s` prints the figures.

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "readers/simulator/simulation.h"
#include "tests/readers/simulator/outcome.h"
#include "tests/support/support.h"

namespace edge::readers::simulator {
namespace {

using Numbers = std::vector<double>;

double meanOf(const Numbers& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double deviationOf(const Numbers& values) {
  const double mean = meanOf(values);
  Numbers squares;
  for (const double value : values) squares.push_back((value - mean) * (value - mean));
  return std::sqrt(meanOf(squares) * static_cast<double>(values.size()) /
                   static_cast<double>(values.size() - 1));
}

double medianOf(Numbers values) {
  REQUIRE(!values.empty());
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

Numbers gapsOf(Numbers times) {
  std::sort(times.begin(), times.end());
  std::adjacent_difference(times.begin(), times.end(), times.begin());
  times.erase(times.begin());
  return times;
}

double dbmOf(const Read& read) { return *read.centi_dbm / 100.0; }
double secondsOf(const Read& read) { return toSeconds(read.time - Simulation::kStart); }

void checkWithin(const std::string& figure, double value, double least, double most) {
  INFO(figure);
  CHECK(value >= least);
  CHECK(value <= most);
}

std::vector<Read> listenTo(World& world, std::uint64_t seed, Duration length) {
  Interrogator reader({}, world.layout.stations.front(), seed, Simulation::kStart);
  std::vector<Read> reads;
  std::vector<Input> inputs;
  reader.advanceTo(Simulation::kStart + length, world, reads, inputs);
  return reads;
}

/// Four antennas at the corners of a 15 ft square, and one tag at the `spot`th of 16 places in it.
std::vector<Read> listenInSquare(int spot) {
  constexpr double kHalf = 2.29;
  World world;
  world.layout.stations.push_back({"room"});
  for (const Vec corner : {Vec{-1, -1}, Vec{-1, 1}, Vec{1, 1}, Vec{1, -1}}) {
    world.layout.stations[0].antennas.push_back(
        {{}, {}, corner * kHalf + Vec{0, 0, 1.2}, unit(corner * -1), 30});
  }
  const int row = spot / 4;
  const Vec position{(spot % 4 - 1.5) * kHalf / 2, (row - 1.5) * kHalf / 2, 0};
  Goods goods = GoodsFactory(spot).looseCase();
  goods.tags[0].axis = {0, 0, 1};
  world.add(goods, Simulation::kStart, {position}, false);
  return listenTo(world, spot, 25s);
}

}  // namespace

TEST_SUITE_BEGIN("calibration");

TEST_CASE("a still tag is read as steadily, and fades as much, as under a real reader") {
  Numbers rates;
  Numbers irregularities;
  Numbers across_channels;
  Numbers within_channel;
  Numbers levels;
  for (int spot = 0; spot < 16; ++spot) {
    Numbers times;
    std::map<int, Numbers> by_antenna;
    std::map<std::pair<int, std::uint32_t>, Numbers> by_channel;
    for (const Read& read : listenInSquare(spot)) {
      times.push_back(secondsOf(read));
      levels.push_back(dbmOf(read));
      by_antenna[read.antenna].push_back(dbmOf(read));
      by_channel[{read.antenna, read.frequency_khz}].push_back(dbmOf(read));
    }
    rates.push_back(static_cast<double>(times.size()) / 25);
    irregularities.push_back(deviationOf(gapsOf(times)) / meanOf(gapsOf(times)));
    for (const auto& [antenna, rssi] : by_antenna) across_channels.push_back(deviationOf(rssi));
    for (const auto& [channel, rssi] : by_channel) {
      if (rssi.size() >= 3) within_channel.push_back(deviationOf(rssi));
    }
  }
  checkWithin("reads a second (real: 23)", medianOf(rates), 18, 30);
  checkWithin("deviation of gaps over their mean (real: 0.6)", medianOf(irregularities), 0.3, 0.8);
  checkWithin("dB across channels (real: 2.2)", medianOf(across_channels), 1.8, 2.8);
  checkWithin("dB within a channel (real: 0.5)", medianOf(within_channel), 0.3, 0.7);
  checkWithin("dBm (real: -63)", medianOf(levels), -67, -57);
}

TEST_CASE("reads are reported out of order as often and as far as a real reader's") {
  const auto reads = listenInSquare(5);
  Time newest = kLongAgo;
  Numbers lags;
  for (const Read& read : reads) {
    if (read.time < newest) lags.push_back(toSeconds(newest - read.time));
    newest = std::max(newest, read.time);
  }
  const double share = static_cast<double>(lags.size()) / static_cast<double>(reads.size());
  checkWithin("share out of order (real: 0.10 to 0.25)", share, 0.10, 0.25);
  checkWithin("longest lag (real: 0.5 s)", *std::max_element(lags.begin(), lags.end()), 0.3, 0.5);
}

TEST_CASE("long outages on a shelf belong to a few weak tags") {
  World world;
  world.layout.stations.push_back({"shelf", {{{}, {}, {0, 0, 3.2}, {0, 0, -1}, 30}}});
  GoodsFactory factory(3);
  for (const double x : {-0.7, 0.0, 0.7}) {
    world.add(factory.carton(20), Simulation::kStart, {{x, 0, 0}}, false);
  }
  std::map<Epc, Numbers> times;
  std::map<Epc, Numbers> rssi;
  for (const Read& read : listenTo(world, 3, 100s)) {
    times[read.epc].push_back(secondsOf(read));
    rssi[read.epc].push_back(dbmOf(read));
  }
  Numbers steady;
  Numbers broken;
  for (const auto& [epc, its_times] : times) {
    const Numbers gaps = gapsOf(its_times);
    const bool outage = std::any_of(gaps.begin(), gaps.end(), [](double gap) { return gap > 5; });
    (outage ? broken : steady).push_back(meanOf(rssi[epc]));
  }
  checkWithin("tags with a gap over 5 s (real: 5 of 60)", static_cast<double>(broken.size()), 1,
              10);
  for (const double level : broken) CHECK(level < medianOf(steady));
}

TEST_CASE("a carton's window holds about as many foreign tags as its own, as on a real belt") {
  const Outcome outcome = outcomeOf({"conveyor", 1, 60s});
  std::map<Epc, Numbers> times;
  for (const Read& read : outcome.reads) times[read.epc].push_back(secondsOf(read));
  Numbers counts;
  Numbers spans;
  for (const auto& [epc, its_times] : times) {
    const auto [first, last] = std::minmax_element(its_times.begin(), its_times.end());
    counts.push_back(static_cast<double>(its_times.size()));
    spans.push_back(*last - *first);
  }
  double in_windows = 0;
  for (std::size_t edge = 0; edge + 1 < outcome.inputs.size(); edge += 2) {
    const Time start = outcome.inputs[edge].time;
    const Time end = outcome.inputs[edge + 1].time;
    checkWithin("window (real: 1.9 s)", toSeconds(end - start), 1.8, 2.0);
    std::set<Epc> seen;
    for (const Read& read : outcome.reads) {
      if (read.time >= start && read.time <= end) seen.insert(read.epc);
    }
    in_windows += static_cast<double>(seen.size());
  }
  checkWithin("reads per tag (real: 36)", medianOf(counts), 25, 55);
  checkWithin("seconds in view (real: 19)", medianOf(spans), 12, 26);
  checkWithin("tags in windows per true tag (real: 1.9)",
              in_windows / static_cast<double>(times.size()), 1.5, 2.5);
}

TEST_CASE("many of a load's tags are read at the next door too") {
  Simulation dock({"dock", 1, 40s});
  const Outcome outcome = outcomeOf(dock);
  std::map<Epc, std::vector<const Read*>> reads_of;
  for (const Read& read : outcome.reads) reads_of[read.epc].push_back(&read);
  Numbers wrong_reads;
  Numbers wrong_tags;
  Numbers unread;
  for (const Fact& fact : outcome.facts) {
    if (fact.kind != Fact::Kind::kLoad) continue;
    for (const Epc& epc : fact.epcs) {
      bool elsewhere = false;
      for (const Read* read : reads_of[epc]) {
        if (std::chrono::abs(read->time - fact.end) > kFactMargin) continue;
        const Station& station = dock.layout().stations[indexOf(read->reader)];
        const bool wrong = station.antennas[read->antenna - 1].area != fact.area;
        wrong_reads.push_back(wrong ? 1 : 0);
        elsewhere = elsewhere || wrong;
      }
      wrong_tags.push_back(elsewhere ? 1 : 0);
      unread.push_back(
          static_cast<double>(std::count(fact.unread.begin(), fact.unread.end(), epc)));
    }
  }
  checkWithin("share of reads (real: 0.31 to 0.41)", meanOf(wrong_reads), 0.2, 0.45);
  checkWithin("share of tags (real: 0.58 to 0.98)", meanOf(wrong_tags), 0.5, 0.98);
  checkWithin("share never read at its own door", meanOf(unread), 0.001, 0.08);
}

TEST_SUITE_END();

}  // namespace edge::readers::simulator
