#include <array>

#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

/// One of each kind of state that time alone ends.
constexpr std::array kTimedRules{
    "SELECT k, MIN(n), COUNT(DISTINCT n), COLLECT(n) FROM a [RANGE 10 SEC] GROUP BY k",
    "SELECT k, COUNT(*) FROM a [RANGE 10 SEC SLIDE 5 SEC] GROUP BY k",
    "SELECT k, COUNT(*) FROM a [PARTITION BY k ROWS 3 RANGE 10 SEC]",
    "SELECT k, COUNT(*) FROM a [SESSION 10 SEC] GROUP BY k",
    "SELECT DISTINCT k FROM a [RANGE 10 SEC]",
    "SELECT k FROM a DELAY 10 SEC",
    "SELECT b.k FROM b JOIN a [RANGE 10 SEC] ON a.k = b.k",
    "SELECT a.k FROM a [RANGE 10 SEC] FULL JOIN b [RANGE 10 SEC] ON a.k = b.k",
    "SELECT a.k FROM SEQ(a, b) BY k WITHIN 10 SEC",
    "SELECT a.k FROM SEQ(a+, NOT b) BY k WITHIN 10 SEC",
    "SELECT b.k FROM SEQ(NOT a, b) BY k WITHIN 10 SEC",
    "SELECT k FROM a [RANGE 10 SEC] GROUP BY k RAISE WHEN COUNT(*) > 1 FOR 1 SEC"};

/// An event of `a` for each of `keys` new keys.
void pushKeys(Rig& rig, double second, int keys) {
  const Time time = test::at(second);
  const StreamId stream = rig.stream("a");
  for (int key = 0; key < keys; ++key) {
    const std::string name = "key " + std::to_string(key) + " of " + showSeconds(time);
    const std::array fields{Value::ofText(name), Value::ofInteger(key), Value()};
    rig.engine().push({stream, PlaceId::kNowhere, false, time, time, time, fields});
  }
}

TEST_CASE("a fault gives NULL, and is counted") {
  for (const std::string expression :
       {"1 / (n - 1)", "1 % (n - 1)", "1 SEC / (n - 1)", "9223372036854775807 + n",
        "-9223372036854775807 - n - n", "4611686018427387904 * (n + 1)",
        "ABS(-9223372036854775807 - n)", "-(-9223372036854775807 - n)", "1e308 * (n + 9)",
        "1 WEEK * (n * 1e30)", "FLOOR(n * 1e30)", "SQRT(-n)", "LN(n - 1)", "EXP(1000 * n)",
        "CAST(k AS INTEGER)", "CAST(k AS EPC)", "CAST(k AS TIME)", "CAST(n * 1e30 AS INTEGER)"}) {
    CAPTURE(expression);
    Rig rig("CREATE RULE r AS SELECT " + expression + " FROM a");
    CHECK(rig.feed("1 a n=1 k=what").rows() == "1: NULL");
    CHECK(rig.counted("rules.faults") == 1);
  }
}

TEST_CASE("a guard keeps a fault from happening") {
  Rig rig("CREATE RULE r AS SELECT CASE WHEN n <> 0 THEN 1 / n END, COALESCE(n, 1 / n) FROM a");
  CHECK(rig.feed("1 a n=0").rows() == "1: NULL 0.0");
  CHECK(rig.counted("rules.faults") == 0);
}

TEST_CASE("a sum that overflows is NULL until the large value has left") {
  CHECK(rowsOf("SELECT SUM(n) FROM a [ROWS 2]", "1 a n=9223372036854775807; 2 a n=1; 3 a n=1") ==
        "1: 9223372036854775807, 2: NULL, 3: 2");
}

TEST_CASE("a rule's first few faults are logged with their place, and other rules go on") {
  Rig rig("CREATE RULE faulty AS\nSELECT 1 / n FROM a;\nCREATE RULE r AS SELECT n FROM a");
  rig.feed(repeated("# a n=0;", 100));
  CHECK(rig.counted("rules.faults") == 100);
  CHECK(rig.output().size() == 200);
  REQUIRE_FALSE(rig.problems().empty());
  CHECK(rig.problems().size() <= 10);
  CHECK(mentions(rig.problems()[0], "rules.sql:2:10"));
  CHECK(mentions(rig.problems()[0], "faulty"));
}

TEST_CASE("a computed text or list cannot grow without end") {
  for (const std::string type : {"TEXT", "LIST OF INTEGER"}) {
    Rig rig("CREATE TABLE t (k TEXT PRIMARY KEY, v " + type + ");" +
            "CREATE RULE w AS SELECT t.k FROM a, t INSERT INTO t (k = k, v = v || v)");
    rig.feed(std::string(R"(0 table name=t op=upsert rows=[{"k":"p","v":)") +
             (type == "TEXT" ? R"("x"}])" : "[1]}]"));
    CHECK(rig.feed(repeated("# a;", 25)).counted("rules.faults") == 1);
  }
}

TEST_CASE("memory is given back when keys go quiet") {
  for (const std::string select : kTimedRules) {
    CAPTURE(select);
    Rig rig("CREATE RULE r AS " + select);
    const std::size_t idle = rig.engine().stateSize();
    pushKeys(rig, 0, 200);
    pushKeys(rig, 0, 100);
    CHECK(rig.engine().stateSize() > idle + 200 * sizeof(Value));
    CHECK(rig.feed("60").engine().stateSize() == idle);
  }
}

TEST_CASE("a rule keeps within its MEMORY, and other rules are not affected") {
  for (const std::string select : kTimedRules) {
    CAPTURE(select);
    Rig rig("CREATE RULE greedy MEMORY 16 KB AS " + select +
            "; CREATE RULE r AS SELECT n FROM a WHERE n = 999");
    pushKeys(rig, 0, 1000);
    CHECK(rig.engine().stateSize() <= 17 * 1024);
    CHECK(rig.counted("rules.dropped.memory") > 0);
    CHECK_FALSE(rig.problems().empty());
    CHECK(rig.rows() == "0: 999");
  }
}

TEST_CASE("rows are uncertain for as long as dropped state would have lasted") {
  Rig rig("CREATE RULE r MEMORY 4 KB AS SELECT COUNT(*) FROM a [RANGE 10 SEC]");
  pushKeys(rig, 0, 1000);
  CHECK_FALSE(rig.output().front().uncertain);
  CHECK(rig.feed("9 a").output().back().uncertain);
  CHECK(showRow(rig.feed("20 a").output().back(), false) == "20: 1");
}

TEST_CASE("MATCH ANY with a repeat stays within its budget") {
  Rig rig("CREATE RULE r MEMORY 32 KB AS SELECT c.n FROM SEQ(a+, c) WITHIN 1 HOUR MATCH ANY");
  pushKeys(rig, 0, 60);
  CHECK(rig.engine().stateSize() <= 33 * 1024);
  CHECK(rig.counted("rules.dropped.memory") > 0);
}

TEST_CASE("raised alarms are never dropped: new ones are refused") {
  Rig rig("CREATE RULE r MEMORY 4 KB AS SELECT k FROM a GROUP BY k RAISE WHEN n >= 0");
  rig.feed("0 a k=first n=1");
  pushKeys(rig, 1, 1000);
  CHECK(rig.output().size() + rig.counted("rules.dropped.memory") == 1001);
  CHECK(rig.output().size() < 500);
  CHECK(mentions(rig.feed("2 a k=first n=-1").rows(), "2: first cleared"));
}

TEST_CASE("a table keeps old rows only for its HISTORY, and only if a rule looks back") {
  for (const bool looks_back : {false, true}) {
    Rig rig(std::string("CREATE TABLE t (k TEXT PRIMARY KEY, n INTEGER) HISTORY 10 SEC;") +
            "CREATE RULE w AS SELECT 'p' AS k, n FROM a INSERT INTO t;" +
            "CREATE RULE r AS SELECT t.n FROM b, t " + (looks_back ? "AS OF b.end" : ""));
    const std::size_t one_row = rig.feed("0 a n=1; 0").engine().stateSize();
    CHECK((rig.feed(repeated("1.# a n=#;", 9) + "2").engine().stateSize() > one_row) == looks_back);
    CHECK(rig.feed("60").engine().stateSize() == one_row);
  }
}

}  // namespace
}  // namespace edge::rules
