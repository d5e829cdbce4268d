#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

#include "tests/edge-agent/rig.h"

namespace edge::test {
namespace {

constexpr const char* kOrderRules = R"(
  CREATE STREAM job (epc EPC, po TEXT);
  CREATE RULE packed AS SELECT * FROM job
    EMIT ObjectEvent (action = 'OBSERVE', epcList = epc, bizTransactionList = {bizTransaction: po});
  CREATE RULE told AS SELECT epc FROM job WHERE po = 'a:tell' EMIT Alert;)";

void packOrder(PipelineRig& rig, double seconds, std::string_view order) {
  rig.feed(seconds, "job", fmt::format(R"("epc":"{}","po":"{}")", kCase, order));
}

std::vector<std::string> idsGiven(const PipelineRig::Options& options) {
  PipelineRig rig(kOrderRules, options);
  for (int repeat = 0; repeat < 3; ++repeat) packOrder(rig, 0, "a:tell");
  std::vector<std::string> ids;
  for (const Json& event : rig.events()) ids.push_back(event.at("eventID"));
  for (const Json& alert : rig.alerts()) ids.push_back(alert.at("id"));
  return ids;
}

TEST_CASE("an invalid event is set aside and alerted, and the next one is sent") {
  PipelineRig rig(kOrderRules);
  packOrder(rig, 0, "no URI");
  packOrder(rig, 1, "https://example.com/po/1");

  REQUIRE(rig.messages.size() == 3);
  const Message& invalid = rig.messages.front();
  CHECK(invalid.type == Message::Type::kEpcis);
  CHECK(invalid.fault.find("bizTransactionList") != std::string::npos);
  const Json alert = rig.alerts().at(0);
  CHECK(alert.at("rule") == "packed");
  CHECK(alert.at("severity") == "error");
  CHECK(alert.at("message") == "an invalid EPCIS event was set aside: " + invalid.fault);
  CHECK(alert.at("data").at("po") == "no URI");
  CHECK(rig.events().at(0).at("eventTime") == "2026-03-02T08:00:01.000Z");
  CHECK(rig.counters["pipeline.invalid_events"].total() == 1);
  CHECK(rig.counters["pipeline.epcis_events"].total() == 1);
}

TEST_CASE("ids repeat only for the same agent, run and position") {
  const std::vector<std::string> first = idsGiven({});
  // Python's uuid5() of "dock/first/1" in the agent's namespace.
  CHECK(first.at(0) == "urn:uuid:363c7ed2-af9f-531d-81d0-b95c4cb12b72");
  CHECK(idsGiven({}) == first);

  std::set<std::string> all(first.begin(), first.end());
  for (const auto& id : idsGiven({.run_id = "second"})) all.insert(id);
  for (const auto& id : idsGiven({.agent_id = "yard"})) all.insert(id);
  CHECK(all.size() == 18);
}

TEST_CASE("a cleaned event has its place's read point, whether it was concluded or recorded") {
  PipelineRig rig(R"(
    CREATE RULE came AS SELECT epc FROM arrival EMIT ObjectEvent (action = 'ADD', epcList = epc);
    CREATE RULE went AS SELECT epc FROM pass EMIT ObjectEvent (action = 'ADD', epcList = epc);)");
  for (int tenth = 0; tenth < 10; ++tenth) {
    rig.feed(tenth * 0.1, "read", fmt::format(R"("reader":"store","antenna":1,"epc":"{}")", kCase));
  }
  rig.feed(10, "arrival", fmt::format(R"("epc":"{}","zone":"rack-a")", kCase));
  rig.feed(11, "pass", fmt::format(R"("epc":"{}","portal":"door")", kCase));
  rig.feed(12, "arrival", fmt::format(R"("epc":"{}","zone":"rack-b")", kCase));
  rig.feed(13, "arrival", fmt::format(R"("epc":"{}","zone":"elsewhere")", kCase));

  std::vector<std::string> read_points;
  for (const Json& event : rig.events()) {
    read_points.push_back(event.value("/readPoint/id"_json_pointer, "none"));
  }
  CHECK(read_points ==
        std::vector<std::string>{kRackLocation, kRackLocation, kDoorLocation, "none", "none"});
}

TEST_CASE("a step of the wall clock moves printed times, and no window or sequence") {
  PipelineRig rig(R"(
    CREATE RULE recent AS SELECT COUNT(*) AS readings FROM reading [RANGE 10 SECONDS];)",
                  {.agent_keys = R"(forward = ["recent", "RECENT"])"});
  rig.feed(0, "reading", R"("sensor":"a","value":1)");
  rig.feed(1, "clock", R"("event":"step","step":3600)");
  rig.feed(2, "reading", R"("sensor":"a","value":1)");
  rig.feed(3, "clock", R"("event":"step","step":-7200)");
  rig.feed(11, "reading", R"("sensor":"a","value":1)");

  std::string lines;
  for (const Json& line : rig.sent(Message::Type::kStream)) {
    CHECK(line.at("stream") == "recent");
    CHECK(line.at("agent") == "dock");
    CHECK(line.at("run") == "first");
    lines += dumpJson({line.at("seq"), line.at("time"), line.at("readings")});
  }
  CHECK(lines == R"([1,"2026-03-02T08:00:00.000Z",1])"
                 R"([2,"2026-03-02T09:00:02.000Z",2])"
                 R"([3,"2026-03-02T07:00:11.000Z",2])");
}

TEST_CASE("a fault in an EMIT stops the site from loading, and is pointed at") {
  const auto fault = [](std::string_view emit) {
    return loadError(fmt::format("CREATE RULE r AS SELECT epc, zone FROM arrival\nEMIT {};", emit));
  };
  CHECK(fault("Alert (key = epc)") == "no error");
  CHECK(fault("Alrt") == "rules.sql:2:6: cannot emit 'Alrt'; did you mean 'Alert'?");
  CHECK(fault("Email").ends_with("TransformationEvent, Alert, Output"));
  CHECK(fault("Alert (severty = 'high')") ==
        "rules.sql:2:13: Alert has no argument 'severty'; did you mean 'severity'?");
  CHECK(fault("Alert (severity = 3)") == "rules.sql:2:13: severity must be TEXT, not INTEGER");
  CHECK(fault("Output") == "rules.sql:2:6: Output needs a name, as in (name = 'door-1-red')");
  CHECK(fault("Output (name = 'gren')") ==
        "rules.sql:2:14: there is no output 'gren' under [outputs]; did you mean 'green'?");
  CHECK(fault("Output (name = zone, hold = 5)") ==
        "rules.sql:2:27: hold must be DURATION, not INTEGER");
  CHECK(fault("ObjectEvent (epcList = epc)").starts_with("rules.sql:2:6: "));
}

TEST_CASE("forwarding what does not exist is a fault in the site file") {
  CHECK(loadError("", {.agent_keys = R"(forward = "arival")"}) ==
        "site.toml:5:11: agent.forward: there is no stream or rule 'arival'; did you mean "
        "'arrival'?");
}

}  // namespace
}  // namespace edge::test
