#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

std::string withDoors(const std::string& select) {
  return select + "; CREATE TABLE t (k TEXT, door INTEGER, PRIMARY KEY (k, door))";
}

std::string afterDoors(const std::string& lines) {
  return R"(0 table name=t op=upsert rows=[{"k":"p","door":2},{"k":"p","door":1},{"k":"q","door":1}];)" +
         lines;
}

TEST_CASE("JOIN keeps matches, LEFT JOIN also the rest, and ANTI JOIN only the rest") {
  const std::string lines = afterDoors("1 a k=p; 2 a k=z; 3 a");
  CHECK(rowsOf(withDoors("SELECT door FROM a JOIN t ON t.k = a.k"), lines) == "1: 2, 1: 1");
  CHECK(rowsOf(withDoors("SELECT door FROM a LEFT JOIN t ON t.k = a.k"), lines) ==
        "1: 2, 1: 1, 2: NULL, 3: NULL");
  CHECK(rowsOf(withDoors("SELECT a.k FROM a ANTI JOIN t ON t.k = a.k"), lines) == "2: z, 3: NULL");
}

TEST_CASE("ON decides what matches in a LEFT JOIN, and WHERE what is kept") {
  const std::string lines = afterDoors("1 a k=q");
  CHECK(rowsOf(withDoors("SELECT door FROM a LEFT JOIN t ON t.k = a.k AND door = 2"), lines) ==
        "1: NULL");
  CHECK(rowsOf(withDoors("SELECT door FROM a LEFT JOIN t ON t.k = a.k WHERE door = 2"), lines)
            .empty());
}

TEST_CASE("a join compares integers with reals, and EPCs in any spelling") {
  CHECK(rowsOf(withDoors("SELECT t.k FROM a JOIN t ON door = x"),
               afterDoors("1 a x=2; 2 a x=1.5")) == "1: p");
  CHECK(rowsOf("SELECT portal FROM pass JOIN m ON m.epc = pass.epc;"
               "CREATE TABLE m (epc EPC PRIMARY KEY)",
               R"(0 table name=m op=upsert rows=[{"epc":"urn:epc:id:sgtin:0614141.812345.6789"}]
                  1 pass portal=p epc=3074257BF7194E4000001A85)") == "1: p");
}

TEST_CASE("UNNEST unfolds a list") {
  const char* lines =
      R"(1 load portal=p epcs=["AA","BB"]; 2 load portal=p epcs=[]; 3 load portal=p)";
  CHECK(rowsOf("SELECT epc FROM load l, UNNEST(l.epcs) AS epc", lines) == "1: AA, 1: BB");
  CHECK(rowsOf("SELECT epc FROM load l LEFT JOIN UNNEST(l.epcs) AS epc", lines) ==
        "1: AA, 1: BB, 2: NULL, 3: NULL");
}

TEST_CASE("a stream without a window looks up the earlier events of others") {
  CHECK(rowsOf("SELECT b.n FROM a JOIN b [RANGE 5 SEC] ON b.k = a.k",
               "0 b k=p n=1; 1 b k=p n=2; 2 b k=p n=3; 5 a k=p; 5 b k=p n=4") == "5: 2, 5: 3");
  CHECK(rowsOf("SELECT a.n, old.n FROM a JOIN a [ROWS 1] old ON TRUE", "1 a n=1; 2 a n=2") ==
        "2: 2 1");
}

TEST_CASE("aggregates cover the rows of one event, even when there are none") {
  const std::string lines = afterDoors("1 a k=p n=1; 2 a k=z n=1; 3 a k=p n=2");
  CHECK(rowsOf(withDoors("SELECT a.k, COLLECT(door) FROM a JOIN t ON t.k = a.k WHERE n = 1"),
               lines) == "1: p [2,1], 2: z []");
  CHECK(rowsOf(withDoors("SELECT door, COUNT(*) FROM a JOIN t ON door >= n GROUP BY door"),
               afterDoors("1 a n=1; 2 a n=3")) == "1: 2 1, 1: 1 2");
}

TEST_CASE("the row for no matches has NULL in every joined source") {
  CHECK(rowsOf(withDoors("SELECT w.n, COUNT(*) FROM a JOIN t ON t.k = a.k "
                         "JOIN a [ROWS 2] w ON w.x >= 0"),
               "1 a n=18 x=1") == "1: NULL 0");
}

TEST_CASE("EVERY gives an event at each multiple of its period, until the clocks stop") {
  Rig rig("CREATE RULE r AS SELECT COUNT(a.n) FROM EVERY 10 SEC, a [RANGE 15 SEC]");
  rig.feed("3 a n=1; 20 a n=1; 31").engine().stopClocks();
  CHECK(rig.finish().rows() == "10: 1, 20: 0, 30: 1");
}

TEST_CASE("DELAY holds an event back, and keeps its start and end") {
  CHECK(spansOf("SELECT a.time FROM a DELAY 5 SEC", "2 a start=0 end=1") == "7 [0 1]: @7");
}

TEST_CASE("a message that overtakes the last pass causes no false shortage") {
  Rig rig(R"(
    CREATE STREAM closed (door TEXT);
    CREATE TABLE manifest (epc EPC PRIMARY KEY, door TEXT);
    CREATE RULE r AS
      SELECT c.door, COLLECT(m.epc) AS missing
      FROM closed c DELAY 30 SECONDS
      JOIN manifest m AS OF c.end ON m.door = c.door
      ANTI JOIN pass [RANGE 4 HOURS] p ON p.epc = m.epc AND p.portal = c.door AND p.end <= c.end)");
  rig.feed(R"(0 table name=manifest op=upsert rows=[{"epc":"AA","door":"d"},{"epc":"BB","door":"d"}]
              10 pass epc=AA portal=d
              21 closed door=d
              22 table name=manifest op=replace rows=[{"epc":"CC","door":"d"}]
              24 pass epc=BB portal=d end=20
              60 closed door=d
              62 pass epc=CC portal=d end=61)");
  CHECK(rig.finish().rows() == "51: d [], 90: d [CC]");
}

TEST_CASE("streams that meet give each combination once, oldest first") {
  CHECK(rowsOf("SELECT a.n, b.n FROM a [RANGE 5 SEC] JOIN b [RANGE 2 SEC] ON a.k = b.k",
               "0 a k=p n=1; 1 a k=p n=2; 2 b k=p n=3; 3 a k=p n=4; 4 a k=p n=5; 5 b k=q") ==
        "2: 1 3, 2: 2 3, 3: 4 3");
  CHECK(rowsOf("SELECT l.n, m.n FROM a [ROWS 2] l JOIN a [ROWS 2] m ON l.n <= m.n",
               "1 a n=1; 2 a n=2") == "1: 1 1, 2: 1 2, 2: 2 2");
  CHECK(rowsOf("SELECT a.n, b.n, c.n, d.n FROM a [ROWS 1], b [ROWS 1], c [ROWS 1], d [ROWS 1]",
               "1 c n=1; 2 a n=2; 3 d n=3; 4 b n=4; 5 c n=5") == "4: 2 4 1 3, 5: 2 4 5 3");
}

TEST_CASE("an event that matched nothing gives its row when it leaves its window") {
  const auto joined = [](const std::string& columns, const std::string& kind) {
    return rowsOf("SELECT " + columns + " FROM a [RANGE 5 SEC] " + kind +
                      " JOIN b [RANGE 5 SEC] ON a.k = b.k",
                  "0 a k=p; 1 a k=q; 2 b k=p; 3 b k=z; 6 b k=q");
  };
  CHECK(joined("a.k, b.k", "LEFT") == "2: p p, 6: q NULL");
  CHECK(joined("a.k, b.k", "RIGHT") == "2: p p, 8: NULL z, 11: NULL q");
  CHECK(joined("a.k, b.k", "FULL") == "2: p p, 6: q NULL, 8: NULL z, 11: NULL q");
  CHECK(joined("a.k", "ANTI") == "6: q");
}

TEST_CASE("subqueries read tables, lists and windows, and can name the outer row") {
  const std::string lines = afterDoors("1 b n=5; 1 b; 2 a k=p n=5; 3 a k=z n=6");
  const auto each = [&](const std::string& column) {
    return rowsOf(withDoors("SELECT " + column + " FROM a"), lines);
  };
  CHECK(each("(SELECT MAX(door) FROM t WHERE t.k = a.k)") == "2: 2, 3: NULL");
  CHECK(each("(SELECT door FROM t WHERE t.k = a.k AND door > 1)") == "2: 2, 3: NULL");
  CHECK(each("(SELECT door FROM t WHERE t.k = a.k)") == "2: NULL, 3: NULL");
  CHECK(each("x IN (SELECT door FROM t WHERE door > 9)") == "2: NULL, 3: NULL");
  CHECK(each("LIST(SELECT door FROM t WHERE t.k = a.k)") == "2: [2,1], 3: []");
  CHECK(each("EXISTS (SELECT * FROM t WHERE t.k = a.k)") == "2: true, 3: false");
  CHECK(each("(SELECT SUM(v) FROM UNNEST([n, 1]) v)") == "2: 6, 3: 7");
  CHECK(each("n NOT IN (SELECT b.n FROM b [RANGE 1 MIN])") == "2: false, 3: true");
}

}  // namespace
}  // namespace edge::rules
