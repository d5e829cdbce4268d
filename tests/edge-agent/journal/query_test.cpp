#include "edge-agent/history/query.h"

#include "tests/edge-agent/journal/sites.h"

namespace edge::test {
namespace {

struct Yesterday {
  Yesterday() {
    giveEachRuleState(gateway);
    addCustomer(gateway, 20, "a", "Renamed");
    gateway.commit(true);
    order(gateway, 30, "a", 40);
    gateway.advanceTo(1000);
  }

  /// The column `x` of each row.
  std::string ask(const std::string& text, Time since = kLongAgo, Time until = at(1000)) {
    std::string column;
    history::runQuery(gateway.site(), {text, since, until}, [&](const Json& row) {
      column += row["x"].dump() + (row.contains("uncertain") ? "? " : " ");
      return true;
    });
    return column;
  }

  std::string errorOfAsking(const std::string& text) {
    return errorOf([&] { ask(text); });
  }

  Gateway gateway{kRulesWithState};
};

TEST_CASE_FIXTURE(Yesterday, "a query sees tables as they stood") {
  const std::string names = "SELECT name AS x FROM ordered o JOIN customer c ON c.id = o.id";
  CHECK(ask(names) == R"("Alpha" "Beta" "Renamed" )");
  CHECK(ask(names, at(7)) == R"("Beta" "Renamed" )");
  CHECK(ask(names, at(25)) == R"("Renamed" )");
  CHECK(ask(names, kLongAgo, at(7)) == R"("Alpha" "Beta" )");
}

TEST_CASE_FIXTURE(Yesterday, "its windows are full from the first row that it shows") {
  CHECK(ask("SELECT MAX(kg) - MIN(kg) AS x FROM ordered [RANGE 1 MINUTE]", at(30)) == "30.0 ");
}

TEST_CASE_FIXTURE(Yesterday, "it can read the site's rules, or stand in for one") {
  CHECK(ask("SELECT id AS x FROM late") == R"("a" "b" "a" )");
  CHECK(ask("CREATE RULE total AS SELECT kg AS x FROM ordered EMIT Alert") == "10.0 20.0 40.0 ");
  CHECK(gateway.sent("total").size() == 3);
}

TEST_CASE_FIXTURE(Yesterday, "what it concludes from time after the journal's end is uncertain") {
  CHECK(ask("SELECT o.id AS x FROM SEQ(ordered o, NOT shipped s) BY id WITHIN 1 HOUR", kLongAgo,
            at(3605)) == R"("a"? )");
}

TEST_CASE_FIXTURE(Yesterday, "a query's faults are told at their place") {
  CHECK(errorOfAsking("SELECT kilos FROM ordered").starts_with("query:1:8: "));
  CHECK(errorOfAsking("SELECT epc FROM read").starts_with("raw reads are not kept"));
  CHECK(errorOfAsking(" ; ").starts_with("the query is empty"));
  CHECK(errorOfAsking("CREATE TABLE t (a TEXT) FROM 'site.toml'; SELECT id FROM ordered") ==
        "query:1:14: a query can declare no stream or table");
}

}  // namespace
}  // namespace edge::test
