#include "tests/edge-agent/journal/sites.h"

namespace edge::test {
namespace {

constexpr Time kBootIn1970{30s};

/// The timeline goes on from the tenth second, though the power was off for an hour.
struct BoardWithoutClock {
  BoardWithoutClock() {
    gateway.boot(0);
    order(gateway, 10, "before");
    gateway.cutPower();
    gateway.boot(kBootIn1970);
  }

  void setClock() { gateway.stepClock(1h - gateway.pipeline().calendar().ahead()); }

  Gateway gateway{kRulesWithState + R"(
    CREATE RULE sent AS SELECT id FROM shipped
      EMIT ObjectEvent (action = 'OBSERVE', epcList = '3074257BF7194E4000001A85');
    CREATE RULE took AS SELECT o.time AS ordered FROM SEQ(ordered o, shipped s) BY id WITHIN 1 DAY
      EMIT Alert;
    CREATE TABLE slot (id TEXT PRIMARY KEY, due TIME);
    CREATE RULE early AS SELECT s.id, t.due FROM shipped s JOIN slot t ON t.id = s.id
      WHERE s.time < t.due EMIT Alert;
    CREATE RULE hourly AS SELECT 1 AS one FROM EVERY 1 HOUR EMIT Alert;)"};
};

TEST_CASE_FIXTURE(BoardWithoutClock, "what is made before the clock is set is marked") {
  ship(gateway, 20, "before");
  CHECK(gateway.sent("took")[0]["clock_unset"] == true);
  CHECK(gateway.sent("sent")[0]["edgeAgent:clockUnset"] == true);
  CHECK(gateway.messages("sent")[0].namespaces == R"({"edgeAgent":"urn:rfid-edge-agent:"})");
  CHECK_FALSE(gateway.sent("total")[0].contains("clock_unset"));
}

TEST_CASE_FIXTURE(BoardWithoutClock, "it is corrected once the clock is set") {
  ship(gateway, 20, "before");
  const Json marked = gateway.sent("sent")[0];
  setClock();
  const Json event = gateway.sent("sent")[0];
  CHECK(event["eventTime"] == formatTime(at(3620)));
  CHECK(event["eventID"] == marked["eventID"]);
  CHECK_FALSE(event.contains("edgeAgent:clockUnset"));
  CHECK(gateway.messages("sent")[0].namespaces.empty());
  const Json alert = gateway.sent("took")[0];
  CHECK(alert["time"] == formatTime(at(3620)));
  CHECK(alert["data"]["ordered"] == formatTime(at(10)));
  CHECK_FALSE(alert.contains("clock_unset"));
}

TEST_CASE_FIXTURE(BoardWithoutClock, "a correction into summer moves the event's offset") {
  ship(gateway, 20, "before");
  CHECK(gateway.sent("sent")[0]["eventTimeZoneOffset"] == "+01:00");
  gateway.stepClock(100 * 24h - gateway.pipeline().calendar().ahead());
  CHECK(gateway.sent("sent")[0]["eventTimeZoneOffset"] == "+02:00");
}

TEST_CASE_FIXTURE(BoardWithoutClock, "setting the clock fires nothing, nor does a later restart") {
  order(gateway, 20, "unset");
  setClock();
  gateway.advanceTo(30);
  gateway.cutPower();
  gateway.boot(3600 + 40);
  CHECK(gateway.pipeline().now() == at(40));
  CHECK(gateway.told("late", "id").empty());
  ship(gateway, 50, "unset");
  CHECK(gateway.sent("took")[0]["data"]["ordered"] == formatTime(at(3620)));
  gateway.advanceTo(700);
  CHECK(gateway.told("late", "id") == "before?");
}

TEST_CASE_FIXTURE(BoardWithoutClock, "times from outside, and ticks, follow the wall clock") {
  gateway.stepClock(90min - gateway.pipeline().calendar().ahead());
  const std::string due = formatTime(at(5400 + 30));
  gateway.feed(15, "table",
               fmt::format(R"("name":"slot","op":"upsert","rows":[{{"id":"x","due":"{}"}}])", due));
  ship(gateway, 29, "x");
  ship(gateway, 31, "x");
  CHECK(gateway.told("early", "due") == due);
  gateway.advanceTo(3 * 3600);
  CHECK(gateway.sent("hourly").back()["time"] == formatTime(at(4 * 3600)));
}

TEST_CASE("a time in a table stays what it was through steps and restarts") {
  Gateway gateway(R"(
    CREATE STREAM shipped (id TEXT);
    CREATE TABLE slot (id TEXT PRIMARY KEY, due TIME);
    CREATE RULE due AS SELECT t.due FROM shipped s JOIN slot t ON t.id = s.id EMIT Alert;)");
  gateway.boot(0);
  gateway.feed(1, "table",
               R"("name":"slot","op":"upsert","rows":[{"id":"x","due":"2030-01-01T00:00:00Z"}])");
  gateway.stepClock(48h);
  ship(gateway, 2, "x");
  gateway.cutPower();
  gateway.boot(kBootIn1970);
  gateway.stepClock(99h - gateway.pipeline().calendar().ahead());
  gateway.cutPower();
  gateway.boot(99 * 3600 + 5);
  ship(gateway, 6, "x");
  CHECK(gateway.told("due", "due") == "2030-01-01T00:00:00.000Z 2030-01-01T00:00:00.000Z");
}

TEST_CASE("a wall clock that is behind the journal does not take the timeline back") {
  Gateway gateway(kRulesWithState);
  gateway.boot(0);
  order(gateway, 500, "a");
  gateway.cutPower();
  gateway.boot(100);
  CHECK(gateway.pipeline().now() == at(500) + 1us);
  gateway.advanceTo(1099);
  CHECK(gateway.told("late", "id").empty());
  gateway.advanceTo(1101);
  CHECK(gateway.told("late", "id") == "a?");
}

TEST_CASE("a run whose clock was never set adds no years to the next") {
  Gateway gateway(kRulesWithState);
  gateway.boot(kBootIn1970);
  gateway.cutPower();
  gateway.boot(0);
  CHECK(gateway.pipeline().now() == kBootIn1970 + 1us);
  CHECK(gateway.pipeline().calendar().toUtc(gateway.pipeline().now()) == at(0));
}

TEST_CASE("daylight saving changes no window") {
  constexpr double kClocksGoForward = (26 * 24 + 17) * 3600;
  Gateway gateway(kRulesWithState);
  gateway.boot(kClocksGoForward - 400);
  order(gateway, kClocksGoForward - 300, "a");
  const Calendar& calendar = gateway.pipeline().calendar();
  REQUIRE(calendar.utcOffset(at(kClocksGoForward)) - calendar.utcOffset(at(kClocksGoForward - 1)) ==
          1h);
  gateway.advanceTo(kClocksGoForward + 299);
  CHECK(gateway.told("late", "id").empty());
  gateway.advanceTo(kClocksGoForward + 300);
  CHECK(gateway.told("late", "id") == "a");
}

}  // namespace
}  // namespace edge::test
