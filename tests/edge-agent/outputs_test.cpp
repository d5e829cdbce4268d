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

}  // namespace
}  // namespace edge::test
