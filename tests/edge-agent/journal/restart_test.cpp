#include "tests/edge-agent/journal/sites.h"

namespace edge::test {
namespace {

void checkAllGoesOn(Gateway& gateway) {
  gateway.boot(100);
  CHECK(gateway.warnings.empty());
  readCase(gateway, 100, 110);
  ship(gateway, 110, "a");
  ship(gateway, 110, "b");
  order(gateway, 111, "c", 5);
  measure(gateway, 112, 10);
  measure(gateway, 113, 2);

  CHECK(gateway.told("total", "kg") == "10.0? 30.0? 35.0?");
  CHECK(gateway.told("done", "name") == "Alpha Beta");
  CHECK(gateway.told("came", "zone") == "rack-a");
  CHECK(gateway.told("went", "zone").empty());
  const auto alerts = gateway.sent("hot");
  REQUIRE(alerts.size() == 2);
  CHECK(alerts[1]["clears"] == alerts[0]["id"]);
}

TEST_CASE("every kind of state outlasts the agent") {
  Gateway gateway(kRulesWithState);
  giveEachRuleState(gateway);
  SUBCASE("a power cut") { gateway.cutPower(); }
  SUBCASE("a clean stop") { gateway.stop(10); }
  SUBCASE("a power cut at each of three starts") {
    for (const double seconds : {20, 30, 40}) {
      gateway.cutPower();
      gateway.boot(seconds);
    }
    gateway.cutPower();
  }
  checkAllGoesOn(gateway);
}

TEST_CASE("the state that format 2 stored is taken up") {
  Gateway gateway(kRulesWithState);
  gateway.takeStore(EDGE_STORE_FORMATS "/2-with-state.db");
  checkAllGoesOn(gateway);
}

TEST_CASE("a deadline is not lost, and is uncertain only if the agent was down before it") {
  Gateway gateway(kRulesWithState);
  gateway.boot(0);
  order(gateway, 1, "fired");
  order(gateway, 100, "in-downtime");
  order(gateway, 500, "after-downtime");
  gateway.advanceTo(602);
  gateway.cutPower();
  gateway.boot(800);
  order(gateway, 801, "fresh");
  gateway.advanceTo(2000);
  CHECK(gateway.told("late", "id") == "fired in-downtime? after-downtime? fresh");
  CHECK(gateway.sent("late")[1]["time"] == formatTime(at(700)));
}

TEST_CASE("a reader that is down is no evidence that its declared stream was silent") {
  Gateway gateway(kRulesWithState, R"(
    readers.store = { driver = "llrp" }
    readers.wms = { driver = "json", map = [{ stream = "Shipped" }] })");
  gateway.boot(0);
  order(gateway, 1, "unheard");
  gateway.feed(2, "health", R"("source":"wms","state":"up")");
  order(gateway, 3, "heard");
  gateway.feed(4, "health", R"("source":"store","state":"down")");
  gateway.advanceTo(700);
  CHECK(gateway.told("late", "id") == "unheard? heard");
}

TEST_CASE("a tag that left while the agent was down departs once, as uncertain") {
  Gateway gateway(kRulesWithState);
  giveEachRuleState(gateway);
  gateway.cutPower();
  gateway.boot(100);
  gateway.advanceTo(120);
  gateway.cutPower();
  gateway.boot(200);
  gateway.advanceTo(220);
  CHECK(gateway.told("went", "zone") == "rack-a?");
}

TEST_CASE("going through the journal lights no lamp") {
  Gateway gateway(kRulesWithState);
  giveEachRuleState(gateway);
  ship(gateway, 11, "a");
  gateway.cutPower();
  gateway.boot(12);
  CHECK(gateway.lamps_lit == 1);
}

TEST_CASE("containment outlasts a power cut") {
  Gateway gateway(R"(
    CREATE STREAM packed (pallet EPC, item EPC);
    CREATE RULE pack AS SELECT * FROM packed
      EMIT AggregationEvent (action = 'ADD', parentID = pallet, childEPCs = item);)");
  gateway.boot(0);
  gateway.feed(1, "packed",
               R"("pallet":"3174257BF4499602D2000000","item":"3074257BF7194E4000001A85")");
  gateway.cutPower();
  gateway.boot(2);
  CHECK(gateway.pipeline().engine().tableRows("contents", 0, 9).size() == 1);
  CHECK(gateway.sent("pack").size() == 1);
}

TEST_CASE("a rule over reads goes on after a stop, and starts empty after a crash") {
  Gateway gateway("CREATE RULE n AS SELECT COUNT(*) AS n FROM read [ROWS 100] EMIT Alert;");
  gateway.boot(0);
  readCase(gateway, 1, 2);
  gateway.stop(2);
  gateway.boot(3);
  readCase(gateway, 4, 5);
  CHECK(gateway.sent("n").back()["data"]["n"] == 8);
  gateway.cutPower();
  gateway.boot(6);
  readCase(gateway, 7, 8);
  CHECK(gateway.sent("n").back()["data"]["n"] == 4);
}

TEST_CASE("without a usable snapshot, tables and rules come back from the journal") {
  Gateway gateway(kRulesWithState);
  giveEachRuleState(gateway);
  gateway.commit(true);
  gateway.store().write({.snapshot = store::Snapshot{at(10), "\x01 nonsense"}}, at(10));
  gateway.cutPower();
  gateway.boot(20);
  CHECK(gateway.warnings.size() == 2);
  ship(gateway, 21, "a");
  ship(gateway, 21, "b");
  measure(gateway, 22, 9);
  CHECK(gateway.told("done", "name") == "Alpha Beta");
  CHECK(gateway.sent("hot").size() == 1);
}

TEST_CASE("the reads that a crash lost are not taken for reads that never came") {
  Gateway gateway(R"(
    CREATE STREAM shipped (id TEXT);
    CREATE TABLE unread (id TEXT PRIMARY KEY);
    CREATE RULE note AS SELECT s.id FROM SEQ(shipped s, NOT read r) WITHIN 1 SECOND
      INSERT INTO unread;)");
  gateway.boot(0);
  ship(gateway, 1, "a");
  readCase(gateway, 1, 3);
  gateway.advanceTo(20);
  gateway.cutPower();
  gateway.boot(21);
  CHECK(gateway.pipeline().engine().tableRows("unread", 0, 9).empty());
}

TEST_CASE("an idle pipeline, or one that sees the same tags, gives the store nothing") {
  Gateway gateway(kRulesWithState);
  gateway.boot(0);
  readCase(gateway, 1, 3);
  const auto commits = gateway.counters["store.commits"].total();
  readCase(gateway, 3, 60);
  CHECK(gateway.counters["store.commits"].total() == commits);
  gateway.advanceTo(70);
  CHECK(gateway.counters["store.commits"].total() == commits + 1);
  gateway.advanceTo(100'000);
  CHECK(gateway.counters["store.commits"].total() == commits + 1);
}

}  // namespace
}  // namespace edge::test
