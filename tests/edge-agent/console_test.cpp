#include <doctest/doctest.h>
#include <fmt/core.h>

#include <numeric>
#include <random>

#include "edge-agent/console/watcher.h"
#include "tests/edge-agent/rig.h"

namespace edge::console {
namespace {

using test::at;

Epc numberedTag(unsigned serial) {
  return Epc::parse(fmt::format("3074257BF7194E40{:08X}", serial));
}

Read readOfTag(unsigned serial, double seconds, std::uint16_t antenna = 1) {
  return {.time = at(seconds), .epc = numberedTag(serial), .antenna = antenna, .centi_dbm = -5000};
}

OwnedEvent sampleAt(double seconds, Value value, std::string_view quality = "good",
                    std::string_view sensor = "probe") {
  return {
      .stream = stream::kSample,
      .time = at(seconds),
      .start = at(seconds),
      .end = at(seconds),
      .fields = {Value::ofText(sensor), {}, std::move(value), {}, Value::ofText(quality), {}, {}}};
}

OwnedEvent evidenceOn(unsigned serial, std::string_view verdict) {
  const Value one = Value::ofList({Value::ofReal(0)});
  return {.stream = stream::kEvidence,
          .time = at(20),
          .start = at(10),
          .end = at(14),
          .fields = {Value::ofEpc(numberedTag(serial)),
                     Value::ofText("door"),
                     Value::ofText(verdict),
                     {},
                     Value::ofInteger(1),
                     one,
                     one,
                     Value::ofList({Value::ofText("inside")})}};
}

TEST_CASE("the read log finds just the reads that a list of the latest ones has") {
  constexpr std::uint32_t kCapacity = 256;
  std::mt19937 random(7);
  ReadLog log(kCapacity);
  std::vector<Read> all;
  for (int step = 0; step < 3000; ++step) {
    const auto serial = static_cast<unsigned>(random() % (step % 2 == 0 ? 5 : 5000));
    all.push_back(readOfTag(serial, step));
    log.add(all.back(), {});
    if (step % 10 != 0) continue;

    const Epc wanted = all[random() % all.size()].epc;
    const Time since = at(step - static_cast<double>(random() % 400));
    std::vector<Time> expected;
    for (const Read& read : std::span(all).last(std::min<std::size_t>(all.size(), kCapacity))) {
      if (read.epc == wanted && read.time >= since) expected.insert(expected.begin(), read.time);
    }
    std::vector<Echo> found;
    log.find(wanted, since, found);
    REQUIRE(std::ranges::equal(found, expected, {}, &Echo::time));
  }
}

TEST_CASE("thinning a trace keeps each antenna's peak, in order of time") {
  std::vector<Echo> echoes;
  for (int step = 0; step < 4000; ++step) {
    const int peak = step % 2 == 0 ? 1000 : 3001;
    echoes.push_back({at(step / 1000.0), static_cast<AntennaId>(step % 2),
                      static_cast<std::int16_t>(-4000 - std::abs(step - peak))});
  }
  thin(echoes, 100);
  CHECK(echoes.size() <= 100);
  CHECK(echoes.size() >= 40);
  CHECK(std::ranges::is_sorted(echoes, {}, &Echo::time));
  CHECK(std::ranges::count(echoes, -4000, &Echo::centi_dbm) == 2);
}

TEST_CASE("a rate forgets what is over a minute old, and takes late reads") {
  Rate rate;
  rate.add(at(0), 5);
  rate.add(at(64), 2);
  rate.add(at(30));
  rate.add(at(0));
  const auto counts = rate.lastMinute(at(66));
  CHECK(counts.back() == 2);
  CHECK(std::reduce(counts.begin(), counts.end()) == 3);
  CHECK(rate.lastMinute(at(200)) == std::vector<std::uint32_t>(60));
  CHECK(rate.total() == 9);
}

TEST_CASE("a week's chart keeps one high sample, whichever way the samples come") {
  constexpr int kMinutes = 9 * 24 * 60;
  for (const bool backwards : {false, true}) {
    SensorSeries series;
    for (int step = 0; step < kMinutes; step += 5) {
      const int minute = backwards ? kMinutes - 5 - step : step;
      series.add(sampleAt(minute * 60.0, Value::ofReal(minute == 5000 ? 30 : 4)).view());
    }
    const auto& week = series.buckets(3);
    CHECK(week.size() >= 299);
    CHECK(week.size() <= 301);
    CHECK(std::ranges::is_sorted(week, {}, &SensorSeries::Bucket::start));
    CHECK(std::ranges::count(week, 30.0F, &SensorSeries::Bucket::most) == 1);
    CHECK(series.buckets(0).size() == 3);
    CHECK(series.latest().end == at((kMinutes - 5) * 60.0));
  }
}

TEST_CASE("a verdict falls back on its own outline when its reads have been overwritten") {
  ReadLog log(16);
  log.add(readOfTag(1, 10), {});
  log.add(readOfTag(1, 14), {});
  CHECK(VerdictRecord(1, evidenceOn(1, "pass").view(), log).echoes.size() == 2);

  for (unsigned other = 2; other < 17; ++other) log.add(readOfTag(other, 15), {});
  const VerdictRecord late(2, evidenceOn(1, "pass").view(), log);
  CHECK(late.echoes.empty());
  CHECK(late.outline.size() == 3);
}

TEST_CASE("a flood of strays stays within its budget, and leaves a load's evidence alone") {
  const ReadLog reads(16);
  PortalLog log;
  log.setBudget(1 << 20);
  log.counted.add({0, evidenceOn(0, "pass").view(), reads});
  for (unsigned tag = 1; tag <= 5000; ++tag)
    log.left_out.add({tag, evidenceOn(tag, "flood").view(), reads});
  CHECK(log.counted.items().size() == 1);
  CHECK(log.left_out.items().back().id == 5000);
  CHECK(log.left_out.items().size() * log.left_out.items().back().bytes() <= (1U << 18));

  const std::size_t kept = log.left_out.items().size();
  log.left_out.setBudget(1 << 20);
  log.left_out.addEarlier({0, evidenceOn(0, "flood").view(), reads});
  CHECK_MESSAGE(log.left_out.items().size() == kept, "what is older than a gap is left out");
}

TEST_CASE("devices cannot make the console keep any number of antennas or sensors") {
  test::PipelineRig rig("");
  Antennas antennas;
  antennas.setUp(rig.pipeline().cleaner().layout(), rig.pipeline().readers());
  for (std::uint16_t number = 1; number < 5000; ++number) antennas.note(readOfTag(1, 0, number));
  CHECK(antennas.all().size() == Antennas::kMost);
  CHECK(antennas.note(readOfTag(1, 0, 65535)) == AntennaId::kNone);

  Watcher watcher;
  for (int sensor = 0; sensor < 300; ++sensor)
    watcher.recall(sampleAt(0, Value::ofReal(1), "good", std::to_string(sensor)).view());
  CHECK(watcher.sensors().size() == Watcher::kMostSensors);
}

TEST_CASE("a sensor that has long been silent gives its chart to a new one") {
  Watcher watcher;
  const auto hear = [&](double seconds, const std::string& sensor) {
    watcher.recall(sampleAt(seconds, Value::ofReal(1), "good", sensor).view());
  };
  hear(0, "removed");
  for (std::size_t sensor = 1; sensor < Watcher::kMostSensors; ++sensor)
    hear(3000, std::to_string(sensor));
  hear(3599, "new");
  CHECK_FALSE(watcher.sensors().contains("new"));
  hear(3601, "new");
  CHECK(watcher.sensors().contains("new"));
  CHECK_FALSE(watcher.sensors().contains("removed"));
  CHECK(watcher.sensors().size() == Watcher::kMostSensors);
}

}  // namespace
}  // namespace edge::console
