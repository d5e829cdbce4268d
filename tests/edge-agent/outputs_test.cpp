#include "edge-agent/pipeline/outputs.h"

#include <fmt/core.h>

#include "tests/edge-agent/rig.h"

namespace edge::test {
namespace {

class Lamps {
 public:
  void hold(double seconds, std::string_view name, double length) {
    rig.feed(seconds, "wish", fmt::format(R"("lamp":"{}","length":{})", name, length));
  }

  const std::string& switchedInTheEnd() {
    rig.advanceTo(1e6);
    return rig.switched;
  }

  PipelineRig rig{R"(
    CREATE STREAM wish (lamp TEXT, length DURATION);
    CREATE RULE light AS SELECT * FROM wish EMIT Output (name = lamp, hold = length);)"};
};

TEST_CASE_FIXTURE(Lamps, "a repeat extends a hold, and never shortens it") {
  hold(0, "horn", 5);
  hold(4, "horn", 5);
  hold(6, "horn", 1);
  CHECK(switchedInTheEnd() == "0 horn on, 9 horn off");
}

TEST_CASE_FIXTURE(Lamps, "a hold is three seconds unless given, and from nothing to a day") {
  rig.feed(0, "wish", R"("lamp":"horn")");
  hold(10, "horn", 0);
  hold(20, "horn", -5);
  hold(100, "horn", 1e8);
  CHECK(switchedInTheEnd() == "0 horn on, 3 horn off, 100 horn on, 86500 horn off");
}

TEST_CASE_FIXTURE(Lamps, "red puts green out, which comes back if its hold lasts") {
  hold(0, "green", 10);
  hold(2, "red", 3);
  CHECK(switchedInTheEnd() ==
        "0 green on, 2 green off, 2 red on, 5 red off, 5 green on, 10 green off");
}

TEST_CASE_FIXTURE(Lamps, "green cannot overwrite red") {
  hold(0, "red", 5);
  hold(1, "green", 2);
  CHECK(switchedInTheEnd() == "0 red on, 5 red off");
}

TEST_CASE_FIXTURE(Lamps, "equals in a group, and outputs outside it, are on together") {
  hold(0, "amber", 4);
  hold(1, "green", 4);
  hold(10, "red", 4);
  hold(11, "horn", 1);
  CHECK(switchedInTheEnd() ==
        "0 amber on, 1 green on, 4 amber off, 5 green off, "
        "10 red on, 11 horn on, 12 horn off, 14 red off");
}

TEST_CASE_FIXTURE(Lamps, "an uncertain row, and one with no name, switch nothing") {
  rig.feed(0, "wish", R"("lamp":"red","uncertain":true)");
  rig.feed(1, "wish", R"("lamp":null)");
  CHECK(switchedInTheEnd() == "");
}

TEST_CASE_FIXTURE(Lamps, "a computed name that is no output is counted and told") {
  hold(0, "gren", 1);
  CHECK(switchedInTheEnd() == "");
  CHECK(rig.counters["outputs.dropped.unknown_name"].total() == 1);
  REQUIRE(rig.problems.size() == 1);
  CHECK(rig.problems.front() == "there is no output 'gren' under [outputs]; did you mean 'green'?");
}

TEST_CASE_FIXTURE(Lamps, "starting switches every output off, and so does stopping") {
  rig.pipeline().start(at(0));
  CHECK(std::exchange(rig.switched, "") == "0 amber off, 0 green off, 0 horn off, 0 red off");
  hold(1, "red", 60);
  rig.pipeline().switchOutputsOff();
  CHECK(switchedInTheEnd() == "1 red on, 1 amber off, 1 green off, 1 horn off, 1 red off");
}

/// Outputs alone, with what they write to the ports.
class Wiring : public Results {
 public:
  Outputs outputsOf(const std::string& tables) {
    return {Setting::parse(tables), readers_, calendar_, *this, counters_};
  }

  std::string written() { return std::exchange(written_, ""); }

 private:
  void onMessage(Time, Message) override {}
  void onProblem(std::string_view) override {}
  void onOutput(Time time, const OutputChange& change) override {
    written_ +=
        fmt::format("{:g}:{}={:d} ", toSeconds(time - at(0)), change.port.number, change.level);
  }

  ReaderNames readers_;
  Calendar calendar_;
  Counters counters_;
  std::string written_;
};

TEST_CASE_FIXTURE(Wiring, "an output is in its safe state until its group is first used") {
  Outputs outputs = outputsOf(R"(
    go = { port = "io:1", group = "door" }
    halt = { port = "io:2", group = "door", priority = 1, safe = "on" }
    horn = { port = "io:3", active_low = true })");
  outputs.makeAllSafe(at(0));
  CHECK(written() == "0:1=0 0:3=1 0:2=1 ");
  outputs.hold("horn", at(1), 1s);
  outputs.hold("go", at(3), 1s);
  outputs.advanceTo(at(5));
  CHECK(written() == "1:3=0 2:3=1 3:2=0 3:1=1 4:1=0 ");
  outputs.hold("go", at(6), 60s);
  outputs.makeAllSafe(at(7));
  CHECK(written() == "6:1=1 7:1=0 7:3=1 7:2=1 ");
  CHECK(outputs.nextDeadline() == kNever);
}

TEST_CASE_FIXTURE(Wiring, "a reload keeps holds by name, and leaves dropped ports safe") {
  Outputs old = outputsOf(R"(
    kept = { port = "io:1" }
    moved = { port = "io:2" }
    removed = { port = "io:3", active_low = true }
    rewired = { port = "io:4" })");
  for (const char* name : {"kept", "moved", "removed", "rewired"}) old.hold(name, at(0), 10s);
  written();
  Outputs fresh = outputsOf(R"(
    added = { port = "io:6" }
    kept = { port = "io:1" }
    moved = { port = "io:5" }
    rewired = { port = "io:4", active_low = true })");
  fresh.takeOver(old, at(4));
  CHECK(written() == "4:2=0 4:3=1 4:6=0 4:5=1 4:4=0 ");
  old.advanceTo(at(20));
  fresh.advanceTo(at(20));
  CHECK(written() == "10:1=0 10:5=0 10:4=1 ");
}

}  // namespace
}  // namespace edge::test
