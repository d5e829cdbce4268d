#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

TEST_CASE("a RANGE holds rows less than so old, and expiry gives no row") {
  CHECK(rowsOf("SELECT COLLECT(n) FROM a [RANGE 5 SEC]", "0 a n=1; 4.999999 a n=2; 5 a n=3") ==
        "0: [1], 4.999999: [1,2], 5: [2,3]");
}

TEST_CASE("ROWS holds the last rows, and with a RANGE those within both limits") {
  const char* lines = "1 a n=1; 2 a n=2; 3 a n=3; 8 a n=4";
  CHECK(rowsOf("SELECT COLLECT(n) FROM a [ROWS 2]", lines) ==
        "1: [1], 2: [1,2], 3: [2,3], 8: [3,4]");
  CHECK(rowsOf("SELECT COLLECT(n) FROM a [ROWS 2 RANGE 5 SEC]", lines) ==
        "1: [1], 2: [1,2], 3: [2,3], 8: [4]");
}

TEST_CASE("groups share a window, and an event gives a row for its own group") {
  CHECK(rowsOf("SELECT k, COLLECT(n) FROM a [ROWS 2] GROUP BY k",
               "1 a k=p n=1; 2 a n=2; 3 a k=p n=3; 3 a n=4") ==
        "1: p [1], 2: NULL [2], 3: p [3], 3: NULL [4]");
}

TEST_CASE("a step of a SLIDE holds rows from its start to just before its end") {
  CHECK(rowsOf("SELECT COLLECT(n) FROM a [RANGE 4 SEC SLIDE 2 SEC]", "0 a n=1; 3 a n=2; 4 a n=3") ==
        "2: [1], 4: [1,2], 6: [2,3], 8: [3]");
  CHECK(rowsOf("SELECT COLLECT(n) FROM a [RANGE 1 SEC SLIDE 5 SEC]", "3 a n=1; 4 a n=2; 6 a n=3") ==
        "5: [2]");
}

TEST_CASE("steps align to the epoch, and a long silence costs no steps") {
  CHECK(rowsOf("SELECT COUNT(*) FROM a [RANGE 1 DAY SLIDE 1 DAY]", "0 a") == "57600: 1");
  CHECK(rowsOf("SELECT COUNT(*) FROM a [RANGE 1 MS SLIDE 1 MS]", "0 a; 100000000 a") ==
        "0.001: 1, 100000000.001: 1");
}

TEST_CASE("the groups of one step come in the order of their oldest rows") {
  CHECK(rowsOf("SELECT k, COUNT(*) FROM a [RANGE 4 SEC SLIDE 2 SEC] GROUP BY k",
               "0 a k=q; 2 a k=p; 3 a k=q") == "2: q 1, 4: q 2, 4: p 1, 6: p 1, 6: q 1");
}

TEST_CASE("the stock ticker queries run as written") {
  const std::string stream = "; CREATE STREAM StockTicketEvent (Symbol TEXT, Price REAL)";
  const std::string lines = repeated(
      "# StockTicketEvent Symbol=CSCO Price=#;"
      "# StockTicketEvent Symbol=IBM Price=99;",
      15);
  CHECK(rowsOf("SELECT Symbol, AVG(Price) FROM StockTicketEvent [RANGE 60 SEC SLIDE 10 SEC] "
               "WHERE Symbol = 'CSCO'" +
                   stream,
               lines) ==
        "10: CSCO 4.5, 20: CSCO 7.0, 30: CSCO 7.0, 40: CSCO 7.0, 50: CSCO 7.0, "
        "60: CSCO 7.0, 70: CSCO 12.0");
  CHECK(rowsOf("SELECT Symbol, AVG(Price) FROM StockTicketEvent [ROWS 10 SLIDE 5] "
               "WHERE Symbol = 'CSCO'" +
                   stream,
               lines) == "4: CSCO 2.0, 9: CSCO 4.5, 14: CSCO 9.5");
}

TEST_CASE("a session ends when its group has been quiet for the gap") {
  CHECK(spansOf("SELECT k, COUNT(*) FROM a [SESSION 3 SEC] GROUP BY k",
                "0 a k=p; 1 a k=q; 2.5 a k=p; 4 a k=q") ==
        "4 [1 1]: q 1, 5.5 [0 2.5]: p 2, 7 [4 4]: q 1");
}

TEST_CASE("each partition has its own rows, and is a group unless GROUP BY says otherwise") {
  const char* lines = "1 a k=p n=1; 2 a k=q n=2; 3 a k=p n=3; 4 a k=p n=4; 5 a k=q n=5";
  CHECK(rowsOf("SELECT SUM(n) FROM a [PARTITION BY k ROWS 2]", lines) ==
        "1: 1, 2: 2, 3: 4, 4: 7, 5: 7");
  CHECK(rowsOf("SELECT SUM(n) FROM a [PARTITION BY k ROWS 1] GROUP BY ()", lines) ==
        "1: 1, 2: 3, 3: 5, 4: 6, 5: 9");
  CHECK(rowsOf("SELECT k, SUM(n) FROM a [PARTITION BY k ROWS 3 SLIDE 2]", lines) ==
        "3: p 4, 5: q 7");
}

TEST_CASE("WHERE and joins with tables come before the window") {
  CHECK(rowsOf("SELECT COLLECT(n) FROM a [ROWS 2] WHERE n <> 2", "1 a n=1; 2 a n=2; 3 a n=3") ==
        "1: [1], 3: [1,3]");
  CHECK(rowsOf("SELECT SUM(w) FROM a [ROWS 2] JOIN t ON t.k = a.k;"
               "CREATE TABLE t (k TEXT PRIMARY KEY, w INTEGER)",
               R"(0 table name=t op=upsert rows=[{"k":"p","w":1}]; 1 a k=p; 2 a k=q
                  3 table name=t op=upsert rows=[{"k":"p","w":10}]; 4 a k=p)") == "1: 1, 4: 11");
}

TEST_CASE("a plain column has its value from the row that last joined the group") {
  CHECK(rowsOf("SELECT n, COUNT(*) FROM a [RANGE 5 SEC SLIDE 5 SEC]", "1 a n=9; 2 a n=3") ==
        "5: 3 2");
}

TEST_CASE("DISTINCT") {
  const char* lines = "0 a k=p; 0 a k=p; 2 a k=p; 4 a k=p; 4 a; 4 a; 7 a k=p";
  CHECK(rowsOf("SELECT DISTINCT k FROM a [RANGE 3 SEC]", lines) == "0: p, 4: NULL, 7: p");
  CHECK(rowsOf("SELECT DISTINCT k FROM a [RANGE 5 SEC SLIDE 5 SEC]", lines) ==
        "5: p, 5: NULL, 10: p");
  CHECK(rowsOf("SELECT DISTINCT k FROM a", lines) == "0: p, 2: p, 4: p, 4: NULL, 7: p");
  CHECK(rowsOf("SELECT DISTINCT MAX(k) FROM a [RANGE 3 SEC]", lines) == "0: p, 2: p, 4: p, 7: p");
}

}  // namespace
}  // namespace edge::rules
