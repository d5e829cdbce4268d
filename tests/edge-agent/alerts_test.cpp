#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "tests/edge-agent/rig.h"

namespace edge::test {
namespace {

constexpr const char* kNeverPutAway = R"(
  CREATE RULE never_put_away AS
    SELECT p.epc FROM SEQ(pass p, NOT arrival a) BY epc WITHIN 30 MINUTES
    WHERE p.direction = 'in' AND a.zone LIKE 'rack-%'
    EMIT Alert
    EMIT Output (name = 'horn');)";

void receive(PipelineRig& rig, double seconds, const char* epc) {
  rig.feed(seconds, "pass", fmt::format(R"("epc":"{}","portal":"door","direction":"in")", epc));
}

TEST_CASE("an absence is alerted at its deadline, with no further input") {
  PipelineRig rig(kNeverPutAway);
  receive(rig, 0, kCase);
  receive(rig, 1, kOtherCase);
  rig.feed(600, "arrival", fmt::format(R"("epc":"{}","zone":"rack-a")", kOtherCase));
  rig.advanceTo(1799.999);
  CHECK(rig.messages.empty());
  CHECK(rig.pipeline().nextDeadline() == at(1800));

  rig.advanceTo(4000);
  REQUIRE(rig.alerts().size() == 1);
  const Json alert = rig.alerts().front();
  CHECK(rig.messages.front().name == "never_put_away");
  CHECK(alert.at("agent") == "dock");
  CHECK(alert.at("rule") == "never_put_away");
  CHECK(alert.at("time") == "2026-03-02T08:30:00.000Z");
  CHECK(alert.at("start") == "2026-03-02T08:00:00.000Z");
  CHECK(alert.at("severity") == "warning");
  CHECK(alert.at("key") == kCase);
  CHECK(alert.at("state") == "event");
  CHECK(alert.at("uncertain") == false);
  CHECK(alert.at("data") == Json{{"epc", kCase}});
  CHECK(rig.switched == "1800 horn on, 1803 horn off");
}

TEST_CASE("an absence that nobody was there to see is uncertain, and drives no output") {
  PipelineRig rig(kNeverPutAway);
  receive(rig, 0, kCase);
  SUBCASE("the racks' reader was down for a while") {
    rig.feed(100, "health", R"("source":"store","state":"down")");
    rig.feed(200, "health", R"("source":"store","state":"up")");
    rig.advanceTo(4000);
  }
  SUBCASE("the agent was stopped for a while") {
    rig.feed(100, "clock", R"("event":"stop")");
    rig.feed(200, "clock", R"("event":"start")");
    rig.advanceTo(4000);
  }
  SUBCASE("the recording ended") { rig.pipeline().finish(); }
  REQUIRE(rig.alerts().size() == 1);
  CHECK(rig.alerts().front().at("uncertain") == true);
  CHECK(rig.alerts().front().at("time") == "2026-03-02T08:30:00.000Z");
  CHECK(rig.switched == "");
}

TEST_CASE("an outage that was over before the wait began leaves an absence certain") {
  PipelineRig rig(kNeverPutAway);
  rig.feed(0, "health", R"("source":"store","state":"down")");
  rig.feed(50, "health", R"("source":"store","state":"up")");
  receive(rig, 100, kCase);
  rig.advanceTo(4000);
  REQUIRE(rig.alerts().size() == 1);
  CHECK(rig.alerts().front().at("uncertain") == false);
}

TEST_CASE("an alert takes its severity, key and message from the rule") {
  PipelineRig rig(R"(
    CREATE RULE warm AS SELECT sensor, value FROM reading
      EMIT Alert (SEVERITY = 'critical', key = sensor, message = 'look at ' || sensor);)");
  rig.feed(0, "reading", R"("sensor":"the \"cold\" room","value":9.5)");
  REQUIRE(rig.alerts().size() == 1);
  const Json alert = rig.alerts().front();
  CHECK(alert.at("severity") == "critical");
  CHECK(alert.at("key") == R"(the "cold" room)");
  CHECK(alert.at("message") == R"(look at the "cold" room)");
  CHECK(alert.at("data").at("value") == 9.5);
}

TEST_CASE("a clear names its own raise, and is no second EPCIS event") {
  PipelineRig rig(R"(
    CREATE RULE warm AS
      SELECT sensor FROM reading [PARTITION BY sensor ROWS 1] GROUP BY sensor
      RAISE WHEN MAX(value) > 8
      EMIT Alert
      EMIT ObjectEvent (action = 'OBSERVE', epcList = '3074257BF7194E4000001A85');)");
  rig.feed(0, "reading", R"("sensor":"a","value":9)");
  rig.feed(1, "reading", R"("sensor":"b","value":9)");
  rig.feed(2, "reading", R"("sensor":"a","value":10)");
  rig.feed(3, "reading", R"("sensor":"a","value":4)");
  const std::vector<Json> alerts = rig.alerts();
  REQUIRE(alerts.size() == 3);
  CHECK(alerts[0].at("state") == "raised");
  CHECK(alerts[1].at("key") == "b");
  CHECK(alerts[2].at("state") == "cleared");
  CHECK(alerts[2].at("clears") == alerts[0].at("id"));
  CHECK(rig.events().size() == 2);
}

}  // namespace
}  // namespace edge::test
