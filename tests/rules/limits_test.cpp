#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

TEST_CASE("deep nesting is refused, whatever nests") {
  const auto nested = [](const char* opening, const char* core, const char* closing) {
    return repeated(opening, 5000) + core + repeated(closing, 5000);
  };
  for (const std::string& select :
       {"SELECT " + nested("(", "n", ")") + " FROM a",
        "SELECT " + nested("[", "n", "]") + " FROM a",
        "SELECT " + nested("{v:", "n", "}") + " FROM a",
        "SELECT " + nested("ABS(", "n", ")") + " FROM a",
        "SELECT " + nested("- ", "n", "") + " FROM a",
        "SELECT " + nested("NOT ", "TRUE", "") + " FROM a",
        "SELECT " + nested("CASE WHEN TRUE THEN ", "n", " END") + " FROM a",
        "SELECT " + nested("(SELECT ", "1", " FROM presence)") + " FROM a",
        "SELECT 1 FROM " + nested("SEQ(", "a", ")") + " WITHIN 1 SEC"}) {
    CHECK(refusalOf(select) == "nested more than 50 deep");
  }
  CHECK(rowsOf("SELECT " + repeated("ABS(", 49) + "n" + repeated(")", 49) + " FROM a",
               "1 a n=-1") == "1: 1");
}

TEST_CASE("each limit is taken, and one more is refused") {
  struct Limit {
    const char* before;
    const char* each;
    const char* after;
    int most_repeats;
    const char* refusal;
  };
  for (const Limit& limit : std::initializer_list<Limit>{
           {"SELECT n", " + n", " FROM a", 199, "at most 200 operations"},
           {"SELECT n", ", n AS c#", " FROM a", 255, "at most 256 columns"},
           {"SELECT n", ", SUM(n + #)", " FROM a [ROWS 2]", 32, "at most 32 aggregates"},
           {"SELECT n FROM a", ", presence p#", "", 61, "at most 62 sources"},
           {"SELECT 1 FROM a [ROWS 1]", ", a [ROWS 1] s#", "", 3, "at most 4 streams"},
           {"SELECT 1 FROM SEQ(a", ", a s#", ") WITHIN 1 SEC", 15, "at most 16 steps"}}) {
    const auto refusal = [&](int count) {
      return refusalOf(limit.before + repeated(limit.each, count) + limit.after);
    };
    CHECK(refusal(limit.most_repeats) == "no error");
    CHECK_MESSAGE(mentions(refusal(limit.most_repeats + 1), limit.refusal),
                  std::string(limit.each));
  }
}

TEST_CASE("huge rules are refused") {
  CHECK(mentions(refusalOf("SELECT n FROM a WHERE n IN (0" + repeated(",1", 125'000) + ")"),
                 "more than 250000 words and symbols"));
  CHECK(mentions(refusalOf("SELECT n FROM a" + repeated(";CREATE STREAM s#(v INT)", 20'000)),
                 "at most 20000 statements"));
  CHECK(mentions(refusalOf("SELECT 1 FROM AND(a" + repeated(", a s#", 15) + ") WITHIN 1 SEC"),
                 "too many ways"));
  checkRefusals({{"SELECT n FROM a DELAY 4000 DAYS", "at most ten years"},
                 {"SELECT COUNT(*) FROM a [RANGE 1 DAY SLIDE 1 MS]", "100000"},
                 {"SELECT 9223372036854775808 FROM a", "out of range"}});
}

TEST_CASE("columns that name each other cannot double a rule again and again") {
  std::string select = "SELECT n AS c0";
  for (int column = 1; column < 60; ++column) {
    const std::string previous = "c" + std::to_string(column - 1);
    select.append(", ").append(previous).append(" + ").append(previous);
    select += " AS c" + std::to_string(column);
  }
  CHECK(mentions(refusalOf(select + " FROM a"), "too large"));
}

TEST_CASE("long lists, long conditions and long chains of rules run") {
  const char* lines = "1 a n=1999; 2 a n=2000";
  CHECK(rowsOf("SELECT n FROM a WHERE n IN (0" + repeated(", #", 2000) + ")", lines) == "1: 1999");
  CHECK(rowsOf("SELECT n FROM a WHERE FALSE" + repeated(" OR n = #", 2000), lines) == "1: 1999");
  std::string chain = "SELECT n FROM r1000; CREATE RULE r0 AS SELECT n FROM a";
  for (int link = 1; link <= 1000; ++link) {
    chain += "; CREATE RULE r" + std::to_string(link);
    chain += " AS SELECT n + 1 AS n FROM r" + std::to_string(link - 1);
  }
  CHECK(rowsOf(chain, "1 a n=0") == "1: 1000");
}

TEST_CASE("LIKE does not try every way of sharing a text among its wildcards") {
  CHECK(rowsOf("SELECT k LIKE '" + repeated("%a", 40) + "b' FROM a",
               "1 a k=" + repeated("a", 200)) == "1: false");
}

TEST_CASE("a rule gives up on an event that would make it try too many rows") {
  Rig rig("CREATE RULE r AS SELECT a.n FROM a" + repeated(", b [ROWS 100] b#", 6) +
          " WHERE b5.n < b0.n; CREATE RULE other AS SELECT n FROM a");
  rig.feed(repeated("0 b n=1;", 100) + "1 a n=7");
  CHECK(rig.counted("rules.faults") == 1);
  CHECK(rig.rows("other") == "1: 7");
}

}  // namespace
}  // namespace edge::rules
