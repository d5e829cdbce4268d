#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

TEST_CASE("keywords and names ignore case, and comments are skipped") {
  Rig rig(R"(create Rule R as -- the rest; of the line
             Select K, /* a ; b */ A.n FrOm A where N > 1;;)");
  CHECK(rig.feed("1 a k=p n=1; 2 a k=q n=2").rows() == "2: q 2");
}

TEST_CASE("a quoted name holds anything, and most keywords are no reserved words") {
  Rig rig(R"(CREATE STREAM s ("from" TEXT, range INTEGER, match INTEGER, by INTEGER, emit INTEGER);
             CREATE RULE r AS SELECT "from" AS "a b;--", range + match + by + emit AS rows FROM s)");
  CHECK(rig.columns() == "a b;-- TEXT, rows INTEGER");
  CHECK(rig.feed("1 s from=p range=1 match=2 by=3 emit=4").rows() == "1: p 10");
}

TEST_CASE("statements stand in any order") {
  CHECK(rowsOf("SELECT v FROM later; CREATE RULE later AS SELECT v FROM s;"
               "CREATE STREAM s (v INTEGER)",
               "1 s v=7") == "1: 7");
}

TEST_CASE("a user's stream or rule hides a built-in one") {
  CHECK(rowsOf("SELECT v FROM pass; CREATE STREAM pass (v INTEGER)", "1 pass v=7") == "1: 7");
  CHECK(rowsOf("SELECT n FROM load; CREATE RULE load AS SELECT n FROM a", "1 a n=7") == "1: 7");
}

TEST_CASE("NOT NULL refuses an event without the field") {
  CHECK(rowsOf("SELECT v FROM s; CREATE STREAM s (v INTEGER NOT NULL)", "1 s") == "'v' is missing");
}

TEST_CASE("columns are named after their field or function") {
  CHECK(Rig("CREATE RULE r AS SELECT k, AVG(x), n + 1, AVG(n) FROM a [ROWS 2]").columns() ==
        "k TEXT, avg REAL, column_3 INTEGER, avg_2 REAL");
  CHECK(Rig("CREATE RULE r AS SELECT a.k, b.k FROM SEQ(a, b) WITHIN 1 SEC").columns() ==
        "k TEXT, b_k TEXT");
  CHECK(Rig("CREATE RULE r AS SELECT * FROM a").columns() == "k TEXT, n INTEGER, x REAL");
  CHECK(Rig("CREATE RULE r AS SELECT b.* FROM SEQ(a, b) WITHIN 1 SEC").columns() ==
        "k TEXT, n INTEGER, x REAL");
}

TEST_CASE("other clauses can use a column's name") {
  CHECK(rowsOf("SELECT n * 2 AS twice, twice + 1 FROM a WHERE twice > 2", "1 a n=1; 2 a n=2") ==
        "2: 4 5");
  CHECK(rowsOf("SELECT n % 2 AS odd, SUM(n) AS total FROM a [ROWS 9] GROUP BY odd HAVING total > 2",
               "1 a n=1; 2 a n=2; 3 a n=3") == "3: 1 4");
}

TEST_CASE("a row has the earliest start and the last end of its events") {
  CHECK(spansOf("SELECT n FROM a", "5 a n=1 start=2 end=3") == "5 [2 3]: 1");
  CHECK(spansOf("SELECT b.n FROM SEQ(a, b) WITHIN 9 SEC",
                "5 a start=3 end=5; 6 b n=1 start=1 end=2") == "6 [1 2]: 1");
  CHECK(spansOf("SELECT COUNT(*) FROM a [ROWS 2]", "1 a; 2 a; 3 a") ==
        "1 [1 1]: 1, 2 [1 2]: 2, 3 [2 3]: 2");
}

TEST_CASE("columns named start and end replace the row's") {
  Rig rig(R"(CREATE RULE r AS SELECT n, time - 2 SEC AS start, time - 1 SEC AS end FROM a;
             CREATE RULE reader AS SELECT end - start FROM r)");
  rig.feed("5 a n=1");
  CHECK(rig.output().at(0).start == test::at(3));
  CHECK(rig.output().at(0).end == test::at(4));
  CHECK(rig.rows("reader") == "5: 1s");
}

TEST_CASE("a row has the place of its last event") {
  Rig rig("CREATE RULE r AS SELECT a.n FROM SEQ(a, b) WITHIN 9 SEC");
  const std::vector<Value> fields(3);
  for (const auto& [name, place] : {std::pair("a", 1), std::pair("b", 2)}) {
    const Time time = test::at(place);
    rig.engine().push({rig.stream(name), PlaceId(place), false, time, time, time, fields});
  }
  CHECK(rig.output().at(0).place == PlaceId(2));
}

TEST_CASE("rules run in dependency order, and then by name") {
  Rig rig(R"(CREATE RULE early AS SELECT n FROM zulu EMIT Early;
             CREATE RULE deep AS SELECT n FROM early UNION ALL SELECT n FROM b EMIT Deep;
             CREATE RULE zulu AS SELECT n FROM a EMIT Zulu;
             CREATE RULE Mike AS SELECT n FROM a EMIT Mike;
             CREATE RULE kilo AS SELECT n FROM a EMIT Kilo)");
  CHECK(rig.engine().ruleNames() ==
        std::vector<std::string>{"kilo", "Mike", "zulu", "early", "deep"});
  CHECK(rig.feed("1 a").emitted() == "1 Kilo ()\n1 Mike ()\n1 Zulu ()\n1 Early ()\n1 Deep ()\n");
}

TEST_CASE("a timer fires at its exact deadline, before events of that time") {
  Rig rig(R"(CREATE RULE r AS SELECT a.n FROM SEQ(a, NOT b) WITHIN 2 SEC
             UNION ALL SELECT n FROM b)");
  CHECK(rig.engine().nextDeadline() == kNever);
  CHECK(rig.feed("1 a n=1").engine().nextDeadline() == test::at(3));
  CHECK(rig.feed("2.999999").rows().empty());
  CHECK(rig.feed("3 b n=2; 3 b n=3").rows() == "3: 1, 3: 2, 3: 3");
  CHECK(rig.feed("4 a n=4; 100").rows() == "3: 1, 3: 2, 3: 3, 6: 4");
}

TEST_CASE("the engine wants only the streams that something reads") {
  Rig rig("CREATE RULE r AS SELECT n FROM a WHERE EXISTS (SELECT 1 FROM b [ROWS 1])");
  CHECK(rig.engine().wants(rig.stream("a")));
  CHECK(rig.engine().wants(rig.stream("b")));
  CHECK_FALSE(rig.engine().wants(rig.stream("c")));
  CHECK_FALSE(rig.engine().wants(stream::kRead));
  CHECK_FALSE(rig.engine().wants(stream::kArrival));
}

TEST_CASE("UNION ALL merges, and UNION drops duplicates over the longest RANGE") {
  const char* lines = "1 a k=p; 1 b k=p; 3 b k=p; 8 a k=p";
  CHECK(rowsOf("SELECT k FROM a UNION ALL SELECT k FROM b", lines) == "1: p, 1: p, 3: p, 8: p");
  CHECK(rowsOf("SELECT k FROM a UNION SELECT k FROM b", lines) == "1: p, 3: p, 8: p");
  CHECK(rowsOf("SELECT k FROM a [RANGE 5 SEC] UNION SELECT k FROM b [RANGE 1 SEC]", lines) ==
        "1: p, 8: p");
  CHECK(rowsOf("SELECT n FROM a UNION SELECT x FROM b", "1 a n=2; 1 b x=2; 1 b x=2.5") ==
        "1: 2.0, 1: 2.5");
}

}  // namespace
}  // namespace edge::rules
