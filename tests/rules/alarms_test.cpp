#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

TEST_CASE("an alarm gives a row when its condition begins and one when it ends") {
  Rig rig("CREATE RULE r AS SELECT k, n FROM a GROUP BY k RAISE WHEN n > 8 EMIT Alert");
  CHECK(rig.columns() == "k TEXT, n INTEGER, alarm TEXT");
  CHECK(rig.clauses().at(0).edge_triggered);
  rig.feed("0 a k=p n=1; 1 a k=p n=9; 2 a k=q n=1; 3 a k=p n=10; 4 a k=p n=8; 5 a k=p n=7");
  CHECK(rig.finish().spans() == "1 [1 1]: p 9 raised, 4 [1 4]: p 8 cleared");
  CHECK(rig.emitted() == "1 Alert raised p ()\n4 Alert cleared p ()\n");
}

TEST_CASE("FOR raises once the condition has held that long, with the latest row") {
  const char* rule = "SELECT n FROM a RAISE WHEN n > 8 FOR 5 SEC";
  CHECK(spansOf(rule, "1 a n=9; 3 a n=10; 7 a n=1") == "6 [1 3]: 10 raised, 7 [1 7]: 1 cleared");
  CHECK(rowsOf(rule, "1 a n=9; 5.999999 a n=1").empty());
  CHECK(rowsOf(rule, "1 a n=9; 2 a n=1; 3 a n=9") == "8: 9 raised");
}

TEST_CASE("CLEAR WHEN keeps an alarm from flickering") {
  CHECK(rowsOf("SELECT n FROM a RAISE WHEN n > 8 CLEAR WHEN n < 7",
               "1 a n=9; 2 a n=7; 3 a n=9; 4 a n=6; 5 a n=8") == "1: 9 raised, 4: 6 cleared");
}

TEST_CASE("NULL neither raises nor clears") {
  CHECK(rowsOf("SELECT n FROM a RAISE WHEN n > 8", "1 a; 2 a n=9; 3 a") == "2: 9 raised");
  CHECK(rowsOf("SELECT 0 FROM a RAISE WHEN n > 8 FOR 2 SEC", "1 a n=9; 2 a") == "3: 0 raised");
}

TEST_CASE("rows that leave a window can clear an alarm but not raise one") {
  CHECK(rowsOf("SELECT COUNT(*) AS c FROM a [RANGE 5 SEC] RAISE WHEN c > 1", "1 a; 2 a") ==
        "2: 2 raised, 6: 1 cleared");
  CHECK(rowsOf("SELECT MIN(n) AS low FROM a [RANGE 5 SEC] RAISE WHEN low > 8", "1 a n=1; 2 a n=9")
            .empty());
}

TEST_CASE("a window that has emptied counts NULL as false") {
  const std::string rule = "SELECT k, AVG(n) AS mean FROM a [RANGE 5 SEC] GROUP BY k ";
  CHECK(rowsOf(rule + "RAISE WHEN mean > 8", "1 a k=p n=9") ==
        "1: p 9.0 raised, 6: p NULL cleared");
  CHECK(rowsOf(rule + "RAISE WHEN mean > 8 FOR 6 SEC", "1 a k=p n=9").empty());
  CHECK(rowsOf(rule + "RAISE WHEN mean > 8 CLEAR WHEN mean < 7", "1 a k=p n=9") ==
        "1: p 9.0 raised");
}

}  // namespace
}  // namespace edge::rules
