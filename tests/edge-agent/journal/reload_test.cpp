#include <absl/strings/str_replace.h>

#include "tests/edge-agent/journal/sites.h"

namespace edge::test {
namespace {

std::string rulesWith(const char* before, const char* after) {
  REQUIRE(kRulesWithState.find(before) != std::string::npos);
  return absl::StrReplaceAll(kRulesWithState, {{before, after}});
}

/// By a reload, or by a restart with other files.
void takeUpFiles(Gateway& gateway) {
  SUBCASE("reload") { gateway.reload(); }
  SUBCASE("restart") {
    gateway.cutPower();
    gateway.boot(10);
  }
  SUBCASE("reload, then a power cut") {
    gateway.reload();
    gateway.cutPower();
    gateway.boot(10);
  }
}

TEST_CASE("changed and new rules warm up from the journal, and say nothing of the past") {
  Gateway gateway(kRulesWithState);
  giveEachRuleState(gateway);
  gateway.writeRules(rulesWith("SUM(kg)", "MAX(kg)") + R"(
    CREATE RULE named AS SELECT COLLECT(c.name) AS names
      FROM ordered o [RANGE 1 HOUR] JOIN customer c ON c.id = o.id EMIT Alert;)");
  addCustomer(gateway, 10, "a", "Renamed");
  takeUpFiles(gateway);
  order(gateway, 11, "a", 1);
  ship(gateway, 12, "b");
  CHECK(gateway.sent("total").size() == 3);
  CHECK(gateway.sent("total").back()["data"]["kg"] == 20);
  REQUIRE(gateway.sent("named").size() == 1);
  CHECK(gateway.sent("named")[0]["data"]["names"] == Json{"Alpha", "Beta", "Renamed"});
  CHECK(gateway.told("done", "name") == "Beta");
}

TEST_CASE("a raised alert stands if its changed rule still holds it") {
  Gateway gateway(kRulesWithState);
  giveEachRuleState(gateway);
  gateway.writeRules(rulesWith("value > 8", "value > 7"));
  takeUpFiles(gateway);
  CHECK(gateway.sent("hot").size() == 1);
  measure(gateway, 11, 0);
  const auto alerts = gateway.sent("hot");
  REQUIRE(alerts.size() == 2);
  CHECK(alerts[1]["clears"] == alerts[0]["id"]);
}

TEST_CASE("a raised alert that its changed rule does not hold is cleared") {
  Gateway gateway(kRulesWithState);
  giveEachRuleState(gateway);
  gateway.writeRules(rulesWith("value > 8", "value > 20"));
  takeUpFiles(gateway);
  const auto alerts = gateway.sent("hot");
  REQUIRE(alerts.size() == 2);
  CHECK(alerts[1]["state"] == "cleared");
  CHECK(alerts[1]["uncertain"] == true);
  CHECK(alerts[1]["clears"] == alerts[0]["id"]);
  CHECK(alerts[1]["id"] != alerts[0]["id"]);
}

TEST_CASE("a new rule raises what it finds standing") {
  Gateway gateway(kRulesWithState);
  giveEachRuleState(gateway);
  gateway.writeRules(rulesWith("RULE hot", "RULE warm"));
  takeUpFiles(gateway);
  CHECK(gateway.sent("hot").back()["state"] == "cleared");
  REQUIRE(gateway.sent("warm").size() == 1);
  CHECK(gateway.sent("warm")[0]["state"] == "raised");
}

TEST_CASE("a reload is no downtime, and tags stay where they are when zones are added") {
  Gateway gateway(kRulesWithState);
  giveEachRuleState(gateway);
  SUBCASE("the same site") {}
  SUBCASE("a zone that comes first") {
    gateway.writeSite(R"(zones.aisle = { antennas = "other:1" })");
  }
  gateway.reload();
  readCase(gateway, 10, 20);
  CHECK(gateway.told("went", "zone").empty());
  gateway.advanceTo(700);
  CHECK(gateway.told("came", "zone") == "rack-a");
  CHECK(gateway.told("went", "zone") == "rack-a");
  CHECK(gateway.told("late", "id") == "a b");
}

TEST_CASE("journalled events follow their fields' names into a changed declaration") {
  Gateway gateway(kRulesWithState);
  giveEachRuleState(gateway);
  gateway.writeRules(rulesWith("(id TEXT, kg REAL)", "(note TEXT, kg INTEGER, id TEXT)"));
  takeUpFiles(gateway);
  order(gateway, 11, "c", 5);
  CHECK(gateway.sent("total").back()["data"]["kg"] == 35);
}

TEST_CASE("history is judged against the file of a table that is new") {
  Gateway gateway(kRulesWithState);
  giveEachRuleState(gateway);
  gateway.writeTable("id\na\n");
  gateway.writeRules(kRulesWithState + R"(
    CREATE TABLE known (id TEXT PRIMARY KEY) FROM 'table.csv';
    CREATE RULE stranger AS SELECT o.id FROM ordered o LEFT JOIN known k ON k.id = o.id
      GROUP BY o.id RAISE WHEN k.id IS NULL EMIT Alert;)");
  takeUpFiles(gateway);
  CHECK(gateway.told("stranger", "id") == "b");
}

TEST_CASE("a table that rules have emptied is not filled again from an unchanged file") {
  const std::string rules = R"(
    CREATE STREAM shipped (id TEXT);
    CREATE TABLE due (id TEXT PRIMARY KEY) FROM 'table.csv';
    CREATE RULE sent AS SELECT s.id FROM shipped s JOIN due d ON d.id = s.id
      EMIT Alert DELETE FROM due WHERE id = id;)";
  Gateway gateway(rules);
  gateway.writeTable("id\na\n");
  gateway.boot(0);
  ship(gateway, 10, "a");
  takeUpFiles(gateway);
  ship(gateway, 11, "a");
  CHECK(gateway.told("sent", "id") == "a");

  gateway.writeRules("");
  gateway.reload();
  gateway.writeRules(rules);
  gateway.reload();
  ship(gateway, 12, "a");
  CHECK(gateway.told("sent", "id") == "a a");
}

TEST_CASE("what a rule wrote to a table before it changed stays as it was written") {
  const std::string rules = R"(
    CREATE STREAM ordered (id TEXT, kg REAL);
    CREATE TABLE heavy (id TEXT PRIMARY KEY);
    CREATE RULE note AS SELECT id FROM ordered WHERE kg = 1 INSERT INTO heavy;)";
  Gateway gateway(rules);
  gateway.boot(0);
  order(gateway, 1, "one", 1);
  order(gateway, 10, "two", 2);
  gateway.writeRules(absl::StrReplaceAll(rules, {{"kg = 1", "kg = 2"}}));
  takeUpFiles(gateway);
  const auto rows = gateway.pipeline().engine().tableRows("heavy", 0, 9);
  REQUIRE(rows.size() == 1);
  CHECK(std::string(rows[0][0].text()) == "one");
}

TEST_CASE("a plan that fails leaves the pipeline as it was") {
  Gateway gateway(kRulesWithState);
  giveEachRuleState(gateway);
  gateway.writeRules(rulesWith("SUM(kg)", "SUM(kilos)"));
  CHECK(errorOf([&] { gateway.reload(); }).find("kilos") != std::string::npos);
  order(gateway, 11, "c", 5);
  CHECK(gateway.sent("total").back()["data"]["kg"] == 35);
}

}  // namespace
}  // namespace edge::test
