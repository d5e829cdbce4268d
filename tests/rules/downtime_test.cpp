#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

/// The rule's rows from when the agent stops, after `before`, and is back at second `back`.
std::string acrossDowntime(const std::string& select, const char* before, double back,
                           const char* after = "") {
  const std::string rules = "CREATE RULE r AS " + select;
  Rig rig(rules);
  rig.restore(Rig(rules).feed(before).saved());
  return rig.downUntil(back).feed(after).rows();
}

/// The rows of a rule that is added at second 10.
std::string whenNew(const std::string& select, const char* lines) {
  const std::string table =
      "CREATE TABLE t (n INTEGER); CREATE RULE w AS SELECT n FROM d INSERT INTO t;";
  Rig rig(table + "CREATE RULE r AS " + select);
  rig.restore(Rig(table).feed("10").saved());
  return rig.feed(lines).rows();
}

TEST_CASE("each deadline that was missed fires once, in doubt when it rests on a silence") {
  constexpr double kWeeksOn = 3e6;
  const auto missed = [&](const char* select) {
    return acrossDowntime(select, "1 a n=1", kWeeksOn);
  };
  CHECK(missed("SELECT a.n FROM SEQ(a, NOT b) WITHIN 5 SEC") == "6: 1 ?");
  CHECK(missed("SELECT a.n FROM a [RANGE 5 SEC] ANTI JOIN b [RANGE 5 SEC] ON TRUE") == "6: 1 ?");
  CHECK(missed("SELECT n FROM a DELAY 5 SEC") == "6: 1");
  CHECK(missed("SELECT n FROM a DELAY 5 SEC WHERE NOT EXISTS (SELECT 1 FROM b [RANGE 5 SEC])") ==
        "6: 1 ?");
  CHECK(missed("SELECT COUNT(*) FROM a [RANGE 5 SEC SLIDE 5 SEC]") == "5: 1 ?");
  CHECK(missed("SELECT COUNT(*) FROM a [RANGE 10 SEC SLIDE 5 SEC]") == "5: 1 ?, 10: 1 ?");
  CHECK(missed("SELECT MAX(n) FROM a [SESSION 5 SEC]") == "6: 1 ?");
  CHECK(missed("SELECT n FROM a RAISE WHEN n > 0 FOR 5 SEC") == "6: 1 raised ?");
  CHECK(missed("SELECT COUNT(*) FROM a [RANGE 5 SEC] RAISE WHEN COUNT(*) > 0") == "6: 0 cleared ?");
}

TEST_CASE("a group's row is in doubt after an outage unless the events that came prove it") {
  const auto is_doubted = [](const std::string& columns, const std::string& rest = "") {
    CAPTURE(rest);
    const std::string rows = acrossDowntime("SELECT " + columns + " FROM a [RANGE 10 SEC] " + rest,
                                            "1 a n=1", 3, "4 a n=3");
    REQUIRE(rows.starts_with("4: "));
    return rows.ends_with('?');
  };
  for (const char* tally : {"COUNT(*)", "SUM(n)", "COLLECT(n)", "CONSECUTIVE_TIME(n > 0)"})
    CHECK(is_doubted(tally));
  for (const char* summary : {"AVG(n)", "MAX(n)", "LAST(n)"}) CHECK_FALSE(is_doubted(summary));
  for (const std::string condition : {"COUNT(*) < 5", "COUNT(*) = 2", "5 > COUNT(*)", "MAX(n) < 9",
                                      "NOT (COUNT(*) > 5)", "COUNT(*) > 1 AND MIN(n) > 0"}) {
    CHECK(is_doubted("1", "HAVING " + condition));
  }
  for (const std::string condition :
       {"COUNT(*) > 1", "2 <= COUNT(DISTINCT n)", "MIN(n) < 2", "AVG(n) > 1 AND COUNT(*) >= 2"}) {
    CHECK_FALSE(is_doubted("COUNT(*)", "HAVING " + condition));
  }
}

TEST_CASE("the doubt ends when the outage has left the window") {
  CHECK(acrossDowntime("SELECT COUNT(*) FROM a [RANGE 5 SEC]", "1 a", 3, "7 a; 8 a") ==
        "7: 1 ?, 8: 2");
  CHECK(acrossDowntime("SELECT SUM(n) FROM a [ROWS 2]", "1 a n=1", 3, "4 a n=1; 5 a n=1") ==
        "4: 2 ?, 5: 2");
  CHECK(acrossDowntime("SELECT COUNT(*) FROM a [RANGE 5 SEC] DELAY 9 SEC", "1", 3,
                       "4 a; 9 a; 30") == "13: 1 ?, 18: 1");
}

TEST_CASE("of an alarm's two rows, only that which rests on a low count is in doubt") {
  CHECK(acrossDowntime("SELECT 1 FROM a [RANGE 9 SEC] RAISE WHEN COUNT(*) < 3", "1", 3,
                       "4 a; 5 a; 6 a") == "4: 1 raised ?, 6: 1 cleared");
  CHECK(acrossDowntime("SELECT 1 FROM a [RANGE 9 SEC] RAISE WHEN COUNT(*) > 1", "1 a", 3,
                       "4 a; 11") == "4: 1 raised, 10: 1 cleared ?");
}

TEST_CASE("a clock gives only the latest tick that it missed") {
  CHECK(acrossDowntime("SELECT 1 FROM EVERY 1 SEC", "1", 604800.5, "604801") ==
        "604800: 1, 604801: 1");
  CHECK(acrossDowntime("SELECT 1 FROM EVERY 10 SEC", "1", 15, "20") == "10: 1, 20: 1");
  CHECK(acrossDowntime("SELECT 1 FROM EVERY 10 SEC", "1", 5, "10") == "10: 1");
  CHECK(
      acrossDowntime("SELECT 1 FROM EVERY 10 SEC WHERE NOT EXISTS (SELECT 1 FROM a [RANGE 9 SEC])",
                     "1", 95, "110") == "90: 1 ?, 100: 1 ?, 110: 1");
}

TEST_CASE("a condition that a clock polls is not known to have held through downtime") {
  const char* rule = "SELECT 1 FROM EVERY 10 SEC RAISE WHEN TRUE FOR 25 SEC";
  CHECK(acrossDowntime(rule, "1; 11", 95) == "35: 1 raised ?");
  CHECK(acrossDowntime(rule, "1; 11", 12, "40") == "35: 1 raised");
}

TEST_CASE("a rule that starts empty is not sure of a silence before it began") {
  const char* lines = "12 a n=1; 16 a n=2; 23 a n=3";
  CHECK(whenNew("SELECT a.n FROM SEQ(NOT b, a) WITHIN 5 SEC", lines) == "12: 1 ?, 16: 2, 23: 3");
  CHECK(whenNew("SELECT n FROM a WHERE NOT EXISTS (SELECT 1 FROM b [RANGE 5 SEC])", lines) ==
        "12: 1 ?, 16: 2, 23: 3");
  CHECK(whenNew("SELECT COUNT(*) FROM a [RANGE 5 SEC]", lines) == "12: 1 ?, 16: 2, 23: 1");
  CHECK(whenNew("SELECT a.n FROM SEQ(NOT p, a) WITHIN 5 SEC;"
                "CREATE RULE p AS SELECT b.n FROM SEQ(b, c) WITHIN 5 SEC",
                lines) == "12: 1 ?, 16: 2 ?, 23: 3");
  CHECK(whenNew("SELECT a.n FROM a ANTI JOIN t ON t.n = a.n", lines) == "12: 1, 16: 2, 23: 3");
}

}  // namespace
}  // namespace edge::rules
