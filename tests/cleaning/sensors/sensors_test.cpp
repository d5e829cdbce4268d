#include "cleaning/sensors/sensors.h"

#include <fmt/core.h>

#include <cmath>

#include "tests/cleaning/rig.h"

namespace edge::test {
namespace {

/// The sensor `probe`, read every ten seconds.
class ProbeRig {
 public:
  explicit ProbeRig(const std::string& settings = "") : rig_("[sensors.probe]\n" + settings) {}

  CleaningRig* operator->() { return &rig_; }
  double now() const { return time_; }

  void read(std::initializer_list<double> values) {
    for (const double value : values) rig_.reading(time_ += 10, "probe", value);
  }
  void skip(int readings) { rig_.advanceTo(time_ += 10 * readings); }
  /// Lets it learn the sensor, which ends at 4.
  void settle() {
    read({4, 4.1, 4, 3.9, 4.1, 4});
    rig_.clearEvents();
  }

  /// The samples since the last call, as "4 4.1 -:spike". Quality `good` is left out.
  std::string take() {
    std::string text;
    for (const Cleaned& sample : rig_.events("sample")) {
      if (!text.empty()) text += ' ';
      text += sample["value"].isNull() ? "-" : fmt::format("{:.4g}", sample["value"].real());
      if (sample.text("quality") != "good") text += ":" + sample.text("quality");
    }
    rig_.clearEvents();
    return text;
  }

 private:
  CleaningRig rig_;
  double time_ = 0;
};

TEST_CASE("a sample has its sensor's zone, unit and device id") {
  CleaningRig rig(R"(zones.cold = {}
    sensors.probe = {zone = "cold", unit = "CEL", device_id = "urn:epc:id:giai:0614141.77"})");
  rig.reading(1, "probe", 4.5);
  REQUIRE(rig.events().size() == 1);
  CHECK(rig.events()[0].event.place == PlaceId{0});
  CHECK(rig.events()[0].line().ends_with(
      R"("sensor":"probe","zone":"cold","value":4.5,"unit":"CEL",)"
      R"("quality":"good","device_id":"urn:epc:id:giai:0614141.77"})"));
}

TEST_CASE("an undeclared sensor gives samples") {
  CleaningRig rig("");
  rig.reading(1, "any name/at all", 7);
  rig.finish();
  REQUIRE(rig.events().size() == 1);
  CHECK(rig.events()[0]["value"].real() == 7);
  CHECK(rig.events()[0]["zone"].isNull());
  CHECK(rig.events()[0].text("quality") == "good");
}

TEST_CASE("a value out of range is NULL, and kept as raw") {
  ProbeRig probe("min = -40\nmax = 85");
  probe.read({85.5});
  CHECK(probe->events().at(0)["raw"].real() == 85.5);
  probe.read({85, -40, -41, NAN});
  CHECK(probe.take() == "-:out_of_range 85 -40 -:out_of_range -:out_of_range");
  CHECK(probe->counter("sensors.samples.out_of_range") == 3);

  ProbeRig celsius(R"(unit = "CEL")");
  celsius.read({-80, -999});
  CHECK(celsius.take() == "-80 -:out_of_range");
}

TEST_CASE("a spike is told from a step by what follows it") {
  ProbeRig probe;
  probe.settle();
  SUBCASE("one reading") {
    probe.read({76, 4.1});
    CHECK(probe.take() == "-:spike 4.1");
  }
  SUBCASE("two readings") {
    probe.read({-20.7, -20.7, 5});
    CHECK(probe.take() == "-:spike -:spike 5");
  }
  SUBCASE("two unequal readings, which do not hide a later spike") {
    probe.read({85, 60, 4, 4.1, 50, 4});
    CHECK(probe.take() == "-:spike -:spike 4 4.1 -:spike 4");
  }
  SUBCASE("two opposite readings") {
    probe.read({85, -40, 4});
    CHECK(probe.take() == "-:spike -:spike 4");
  }
  SUBCASE("a step that takes several readings") {
    probe.read({12, 18, 21, 22});
    CHECK(probe.take() == "12 18 21 22");
  }
  SUBCASE("a probe that cools quickly") {
    probe.read({34, 10, 5.2, 4.2});
    CHECK(probe.take() == "34 10 5.2 4.2");
  }
  SUBCASE("a spike does not hide the next one") {
    probe.read({76, 4, 76, 4});
    CHECK(probe.take() == "-:spike 4 -:spike 4");
  }
  SUBCASE("a step of 14 K that stays") {
    probe.read({18, 18.1, 18, 18.2});
    CHECK(probe.take() == "18 18.1 18 18.2");
  }
  SUBCASE("a door that opens for one reading") {
    probe.read({18, 9, 5.5, 4.4});
    CHECK(probe.take() == "18 9 5.5 4.4");
  }
  SUBCASE("a small blip") {
    probe.read({7, 4});
    CHECK(probe.take() == "7 4");
  }
}

TEST_CASE("a held step keeps its own time, and waits only until a reading is missed") {
  ProbeRig probe;
  probe.settle();
  probe.read({18});
  CHECK(probe->events().empty());
  bool uncertain = true;
  SUBCASE("silence") {
    uncertain = false;
    probe.skip(2);
    CHECK(probe->events().at(0).time == 85);
  }
  SUBCASE("the end of the recording") { probe->finish(); }
  SUBCASE("a stop") { probe->cleaner().flush(); }
  CHECK(probe->events().at(0).end == 70);
  CHECK(probe->events().at(0).uncertain == uncertain);
  CHECK(probe.take() == "18");
}

TEST_CASE("a restless sensor needs a larger jump") {
  ProbeRig probe;
  probe.read({40, 46, 39, 47, 41, 55, 41, 141, 42});
  CHECK(probe.take() == "40 46 39 47 41 55 41 -:spike 42");
}

TEST_CASE("the spike check can be set or turned off") {
  ProbeRig fine("spike = 0.5");
  fine.read({1, 2, 1});
  CHECK(fine.take() == "1 -:spike 1");

  ProbeRig shock("spike = false");
  shock.settle();
  shock.read({90, 4});
  CHECK(shock.take() == "90 4");
}

TEST_CASE("a lively sensor that stops changing is stuck until it changes") {
  ProbeRig probe;
  for (int round = 0; round < 8; ++round) probe.settle();
  for (int repeat = 0; repeat < 99; ++repeat) probe.read({4.2});
  CHECK(probe->counter("sensors.samples.stuck") == 0);
  probe->clearEvents();
  probe.read({4.2, 4.2, 4.3});
  const auto health = probe->events("health");
  REQUIRE(health.size() == 2);
  CHECK(health[0].text("state") == "stuck");
  CHECK(health[1].text("state") == "up");
  CHECK(probe.take() == "4.2:stuck 4.2:stuck 4.3");
}

TEST_CASE("a coarse sensor may repeat itself for longer") {
  ProbeRig probe;
  for (int run = 0; run < 35; ++run) {
    for (int repeat = 0; repeat < 25; ++repeat) probe.read({4 + 0.5 * (run % 2)});
  }
  for (int repeat = 0; repeat < 150; ++repeat) probe.read({5});
  CHECK(probe->counter("sensors.samples.stuck") == 0);
}

TEST_CASE("a sensor that never changed is stuck after a day, or as set") {
  const auto stuck_after = [](const std::string& settings) {
    CleaningRig rig("[sensors.probe]\n" + settings);
    for (int step = 0; step < 150; ++step) rig.reading(600 * step, "probe", 4);
    return rig.events("health").empty() ? -1 : rig.events("health")[0].time;
  };
  CHECK(stuck_after("") == 86400);
  CHECK(stuck_after(R"(stuck_after = "1h")") == 3600);
  CHECK(stuck_after("stuck_after = false") == -1);
}

TEST_CASE("a silent sensor is stale once, and up when it returns") {
  ProbeRig probe;
  probe.settle();
  probe.skip(3);
  probe.read({4});
  CHECK(probe.take() == "4");

  const double last = probe.now();
  probe.skip(1000);
  probe.read({4.1});
  const auto health = probe->events("health");
  REQUIRE(health.size() == 2);
  CHECK(health[0].text("source") == "probe");
  CHECK(health[0].text("state") == "stale");
  CHECK(health[0].time == last + 45);
  CHECK(health[1].text("state") == "up");
  CHECK(probe.take() == "-:stale 4.1");
}

TEST_CASE("a declared sensor that is never heard is stale") {
  ProbeRig probe(R"(stale_after = "1m")");
  probe->advanceTo(0);
  CHECK(probe->cleaner().nextDeadline() == at(60));
  probe->advanceTo(100);
  CHECK(probe->events("health").at(0).text("reason") == "it has given no reading");
  CHECK(probe.take() == "-:stale");
}

TEST_CASE("a silence that nobody listened to is not staleness") {
  ProbeRig probe(R"(fill = "1m")");
  probe.settle();
  SUBCASE("the end of the recording") { probe->finish(); }
  SUBCASE("a stopped agent") {
    probe->clock(61, ClockChange::What::kStop);
    probe->clock(5000, ClockChange::What::kStart);
    probe->advanceTo(5030);
  }
  SUBCASE("a crash") {
    probe->clock(5000, ClockChange::What::kStart);
    probe->advanceTo(5030);
  }
  CHECK(probe.take().empty());
}

TEST_CASE("a sensor that is reported down impairs its stream") {
  ProbeRig probe;
  probe.settle();
  probe->health(61, "probe", "down");
  CHECK(probe->cleaner().isImpaired(stream::kSample));
  probe.skip(10);
  CHECK(probe->events("sample").at(0).uncertain);
  probe->health(200, "probe", "up");
  CHECK_FALSE(probe->cleaner().isImpaired(stream::kSample));
}

TEST_CASE("gaps are filled with the last good value, for as long as asked") {
  ProbeRig probe("fill = '30s'\nmax = 50");
  probe.settle();
  probe.skip(1);
  probe.read({4.2});
  CHECK(probe->events().at(0).end == 70);
  CHECK(probe->events().at(0).time == 75);
  CHECK(probe.take() == "4:filled 4.2");

  probe.read({99, 30, 4.3});
  CHECK(probe.take() == "4.2:out_of_range 4.2:spike 4.3");
  probe.skip(100);
  CHECK(probe.take() == "4.3:filled 4.3:filled 4.3:filled -:stale");
}

TEST_CASE("smoothing evens out noise, but not a step") {
  ProbeRig probe(R"(smooth = "30s")");
  probe.read({4, 5});
  CHECK(probe->events().at(1)["raw"].real() == 5);
  CHECK(probe.take() == "4:smoothed 4.25:smoothed");
  probe.settle();
  probe.read({18, 18, 18});
  CHECK(probe.take() == "18:smoothed 18:smoothed 18:smoothed");
}

TEST_CASE("a deadband passes changes, drift and a heartbeat") {
  ProbeRig probe("deadband = 0.5\nheartbeat = '50s'\nmax = 50");
  probe.read({4, 4.2, 4.4, 4.6, 4.6, 4.7, 4.6, 4.7, 4.8});
  CHECK(probe.take() == "4 4.6 4.8:steady");
  CHECK(probe->counter("sensors.dropped.deadband") == 6);
  probe.read({99, 4.8});
  CHECK(probe.take() == "-:out_of_range 4.8");
}

TEST_CASE("a repeated reading is dropped, and a late one is not compared") {
  ProbeRig probe;
  probe.settle();
  probe->reading(60, "probe", 4);
  probe->reading(15, "probe", 30);
  CHECK(probe->counter("sensors.dropped.duplicate") == 1);
  CHECK(probe->events().at(0).end == 15);
  CHECK(probe->events().at(0).time == 60);
  probe.read({4.1});
  CHECK(probe.take() == "30:unchecked 4.1");
}

TEST_CASE("past the limit, new sensors give unchecked samples") {
  CleaningRig rig("sensors.probe = {}");
  for (std::size_t number = 0; number < cleaning::Sensors::kMostUndeclared + 2; ++number) {
    rig.reading(1, std::to_string(number), 4);
  }
  rig.reading(2, "probe", 4);
  CHECK(rig.counter("sensors.samples.unchecked") == 2);
  CHECK(rig.events().back().text("quality") == "good");
}

TEST_CASE("a bad sensor setting gives its line and cause") {
  const auto error = [](const std::string& settings) {
    return errorOf([&] { CleaningRig rig("zones.cold = {}\n[sensors.probe]\n" + settings); });
  };
  CHECK(error("zone = 'colt'") ==
        "site.toml:3:8: sensors.probe.zone: there is no zone 'colt'; did you mean 'cold'?");
  const std::initializer_list<std::pair<const char*, const char*>> cases{
      {"units = 'CEL'", "did you mean 'unit'?"},
      {"device_id = 'probe 7'", "is not a URI"},
      {"min = 5\nmax = 2", "max: must be more than min"},
      {"spike = 0", "must be more than 0"},
      {"stuck_after = 60", "must be a duration in quotes"},
      {"interval = '1m'\nstale_after = '30s'", "must be longer than the interval"},
      {"interval = '1m'\nfill = '30s'", "must be at least the interval"},
      {"fill = '1h'\nstale_after = '1m'", "must be at most stale_after"},
      {"heartbeat = '1m'", "needs a deadband"}};
  for (const auto& [settings, cause] : cases) {
    const std::string message = error(settings);
    CHECK_MESSAGE(message.find(cause) != std::string::npos, message);
  }
}

}  // namespace
}  // namespace edge::test
