// What keeps a rule from being silently wrong, or from taking the others down.

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

std::string warningsAbout(std::string_view select) {
  Rig rig("CREATE RULE r AS " + std::string(select));
  std::string all;
  for (const std::string& warning : rig.engine().warnings()) all += warning;
  return all;
}

std::string manyKeys(std::string_view stream, int count) {
  std::string lines;
  for (int key = 0; key < count; ++key)
    lines += "1 " + std::string(stream) + " n=" + std::to_string(key) + ";";
  return lines;
}

constexpr std::string_view kWatchedTable = R"(
  CREATE TABLE t (k TEXT PRIMARY KEY);
  CREATE RULE adding AS SELECT k FROM a INSERT INTO t;
  CREATE RULE removing AS SELECT k FROM b DELETE FROM t WHERE k = k;
  CREATE RULE r AS SELECT k FROM EVERY 10 SECONDS, t GROUP BY k RAISE WHEN TRUE )";

TEST_CASE("an alarm by the clock clears when its row has left the table") {
  Rig rig(kWatchedTable);
  CHECK(rig.feed("1 a k=p; 2 a k=q; 25 b k=p; 45").rows() ==
        "10: p raised, 10: q raised, 30: p cleared");
}

TEST_CASE("an alarm by the clock is not raised for a row that left before FOR was up") {
  Rig rig(std::string(kWatchedTable) + "FOR 35 SECONDS");
  CHECK(rig.feed("1 a k=p; 2 a k=q; 25 b k=p; 55 b k=q; 70").rows() ==
        "45: q raised, 60: q cleared");
}

TEST_CASE("a term on `time` filters before a joined window, and after a DELAY") {
  Rig joined("CREATE RULE r AS SELECT w.n FROM b JOIN a [ROWS 1] w ON w.time = w.end");
  CHECK(joined.feed("1 a n=1; 2 a n=2 end=1; 3 b").rows() == "3: 1");
  Rig delayed("CREATE RULE r AS SELECT n FROM a DELAY 5 SECONDS WHERE time - end = 5 SECONDS");
  CHECK(delayed.feed("1 a n=1; 2 a n=2 end=1; 10").rows() == "6: 1");
}

TEST_CASE("a subquery's list must fit the rule's memory") {
  Rig rig(
      "CREATE RULE r MEMORY 4 KB AS "
      "SELECT LENGTH(LIST(SELECT k || part FROM UNNEST(SPLIT(k, ',')) AS part)) FROM a");
  std::string parts = "p";
  while (parts.size() < 200) parts += ",p";
  CHECK(rig.feed("1 a k=p,p; 2 a k=" + parts).rows() == "1: 2, 2: NULL");
  CHECK(rig.counted("rules.faults") == 1);
}

TEST_CASE("rules that double each other's rows stop at their memory") {
  std::string rules = "CREATE RULE r0 AS SELECT n FROM a;";
  for (int level = 1; level <= 30; ++level) {
    rules += fmt::format(
        "CREATE RULE r{0} MEMORY 4 KB AS SELECT n FROM r{1} UNION ALL SELECT n FROM r{1};", level,
        level - 1);
  }
  Rig rig(rules);
  CHECK(rig.feed("1 a n=1").output().size() < 2000);
  CHECK(rig.counted("rules.dropped.memory") > 0);
}

TEST_CASE("a row that a table lacks is uncertain for its HISTORY after an outage") {
  Rig rig(
      "CREATE TABLE t (k TEXT PRIMARY KEY) HISTORY 60 SECONDS;"
      "CREATE RULE adding AS SELECT k FROM a INSERT INTO t;"
      "CREATE RULE r AS SELECT b.k FROM b ANTI JOIN t ON t.k = b.k");
  rig.feed("1 b k=p; 10").engine().setImpaired(rig.stream("a"), true);
  rig.feed("20").engine().setImpaired(rig.stream("a"), false);
  CHECK(rig.feed("79 b k=p; 80 b k=p").rows() == "1: p, 79: p ?, 80: p");
}

TEST_CASE("a row that a full table refused is not missing for certain") {
  Rig rig(
      "CREATE TABLE t (n INTEGER PRIMARY KEY) MEMORY 4 KB;"
      "CREATE RULE adding AS SELECT n FROM a INSERT INTO t;"
      "CREATE RULE r AS SELECT b.n FROM b ANTI JOIN t ON t.n = b.n");
  CHECK(rig.feed(manyKeys("a", 100) + "2 b n=0; 2 b n=99").rows() == "2: 99 ?");
}

TEST_CASE("the silence of a rule that dropped state is uncertain to those behind it") {
  Rig rig(
      "CREATE RULE held MEMORY 4 KB AS SELECT n FROM a DELAY 5 SECONDS;"
      "CREATE RULE passed AS SELECT n FROM held;"
      "CREATE RULE r AS SELECT b.n FROM b ANTI JOIN passed [RANGE 1 MINUTE] p ON p.n = b.n");
  CHECK(rig.feed(manyKeys("a", 100) + "10 b n=0; 100 b n=0").rows() == "10: 0 ?, 100: 0");
}

TEST_CASE("a table passes on the uncertainty of the row that wrote it") {
  Rig rig(
      "CREATE TABLE t (k TEXT PRIMARY KEY); CREATE RULE adding AS SELECT k FROM a INSERT INTO t;"
      "CREATE RULE r AS SELECT b.k FROM b JOIN t ON t.k = b.k");
  CHECK(rig.feed("1 a k=p uncertain=true; 1 a k=q; 2 b k=p; 2 b k=q").rows() == "2: p ?, 2: q");
}

TEST_CASE("conditions that can never be true get a warning") {
  using doctest::Contains;
  const auto about = [](std::string_view select) {
    return doctest::String(warningsAbout(select).c_str());
  };
  CHECK(about("SELECT k FROM a WHERE k = NULL") == Contains("write IS NULL"));
  CHECK(about("SELECT k FROM a WHERE TIME_OF_DAY(end) BETWEEN '22:00' AND '06:00'") ==
        Contains("across midnight"));
  CHECK(about("SELECT epc FROM pass WHERE GTIN(epc) = '0614141123452'") == Contains("14 digits"));
  CHECK(about("SELECT epc FROM pass WHERE EPC_SCHEME(epc) = 'SGTIN'") == Contains("lower case"));
  CHECK(about("SELECT COUNT(*) FROM a [RANGE 5 SEC] RAISE WHEN COUNT(*) = 0") ==
        Contains("FROM EVERY"));
  CHECK(warningsAbout(
            "SELECT COUNT(*) FROM a [RANGE 5 SEC] WHERE n BETWEEN 1 AND 2 HAVING COUNT(*) < 2")
            .empty());
}

TEST_CASE("what other dialects and other encodings write is refused with the cause") {
  using doctest::Contains;
  CHECK_THROWS_WITH(warningsAbout("SELECT k FROM a WHERE k = 'T\xFCr'"), Contains("not UTF-8"));
  CHECK_THROWS_WITH(warningsAbout("SELECT end + INTERVAL '5' SECOND AS due FROM a"),
                    Contains("5 SECONDS"));
  CHECK_THROWS_WITH(warningsAbout("SELECT LAG(n) OVER (ORDER BY time) FROM a"),
                    Contains("PREVIOUS"));
  CHECK_THROWS_WITH(warningsAbout("SELECT EXTRACT(HOUR FROM time) FROM a"), Contains("HOUR(time)"));
  CHECK_THROWS_WITH(warningsAbout("SELECT CONCAT(k, k) FROM a"), Contains("use ||"));
  CHECK(warningsAbout("SELECT CAST(n AS VARCHAR(10)) FROM a WHERE k = 'T\u00FCr'").empty());
}

}  // namespace
}  // namespace edge::rules
