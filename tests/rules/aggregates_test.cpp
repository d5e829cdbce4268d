#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

/// The columns over all of `lines`, which must come before second 100.
std::string totalOf(const std::string& columns, std::string_view lines) {
  const std::string row =
      rowsOf("SELECT " + columns + " FROM a [RANGE 100 SEC SLIDE 100 SEC]", lines);
  return row.starts_with("100: ") ? row.substr(5) : row;
}

TEST_CASE("aggregates skip NULLs") {
  const char* lines = "1 a n=4 k=q; 2 a; 3 a n=1 k=p; 4 a n=4; 5 a n=7";
  CHECK(totalOf("COUNT(*), COUNT(n), SUM(n), AVG(n), MIN(n), MAX(n), MIN(k)", lines) ==
        "5 4 16 4.0 1 7 p");
  CHECK(totalOf("VARIANCE(n), STDDEV(n), VAR_POP(n), STDDEV_POP(n)", lines) ==
        "6.0 2.44949 4.5 2.12132");
  CHECK(totalOf("COLLECT(n), COLLECT(DISTINCT n), COUNT(DISTINCT n), SUM(DISTINCT n)", lines) ==
        "[4,1,4,7] [4,1,7] 3 12");
  CHECK(totalOf("COUNT(*) FILTER (WHERE n > 1), LAST(n) FILTER (WHERE n < 4)", lines) == "3 1");
  CHECK(totalOf("SUM(time - end), AVG(time - end), MAX(end)", "2 a end=1; 6 a end=4") ==
        "3s 1.5s @4");
}

TEST_CASE("aggregates of too few values") {
  CHECK(totalOf("COUNT(n), SUM(n), AVG(n), MIN(n), VAR_POP(n), MKT(n), COLLECT(n)", "1 a") ==
        "0 NULL NULL NULL NULL NULL []");
  CHECK(totalOf("VARIANCE(n), STDDEV(n), VAR_POP(n), PREVIOUS(n)", "1 a n=3") ==
        "NULL NULL 0.0 NULL");
}

TEST_CASE("FIRST, LAST and PREVIOUS keep NULLs") {
  CHECK(totalOf("FIRST(n), PREVIOUS(n), LAST(n)", "1 a; 2 a n=1; 3 a n=2; 4 a") == "NULL 2 NULL");
  CHECK(totalOf("FIRST(n), PREVIOUS(n), LAST(n)", "1 a n=1; 2 a; 3 a n=2") == "1 NULL 2");
}

TEST_CASE("a row's truth lasts from its end to the next row's, or to the step") {
  const char* lines = "0 a x=9; 10 a x=1; 30 a x=9 end=20; 40 a x=9";
  CHECK(rowsOf("SELECT CUMULATIVE_TIME(x > 8), CONSECUTIVE_TIME(x > 8) FROM a [ROWS 9]", lines) ==
        "0: 0s 0s, 10: 10s 0s, 30: 10s 0s, 40: 30s 20s");
  CHECK(totalOf("CUMULATIVE_TIME(x > 8), CONSECUTIVE_TIME(x > 8)", lines) == "90s 80s");
}

TEST_CASE("mean kinetic temperature weighs warmth more") {
  CHECK(totalOf("MKT(x)", "1 a x=5; 2 a x=5") == "5.0");
  CHECK(totalOf("ROUND(MKT(x), 2)", "1 a x=20; 2 a x=30") == "26.26");
}

TEST_CASE("a value that has left a window leaves no trace in its sums") {
  const std::string rows = rowsOf("SELECT SUM(x), VARIANCE(x), MKT(x) FROM a [ROWS 2]",
                                  "1 a x=100000000000000000000; 2 a x=1; 3 a x=1; 4 a x=1");
  CHECK(rows.substr(rows.find(", 3:")) == ", 3: 2.0 0.0 1.0, 4: 2.0 0.0 1.0");
}

TEST_CASE("variance is exact for values far from zero") {
  CHECK(totalOf("VARIANCE(x)", "1 a x=1000000001; 2 a x=1000000002; 3 a x=1000000003") == "1.0");
}

}  // namespace
}  // namespace edge::rules
