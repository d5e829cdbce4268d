#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

/// The rows of a pattern over lines in which each event's `n` is its time, so `a.n` names it.
std::string matchesOf(const std::string& columns, const std::string& pattern,
                      std::string_view streams) {
  std::string lines;
  for (std::size_t second = 1; second <= streams.size(); ++second) {
    if (streams[second - 1] == '.') continue;
    const std::string time = std::to_string(second);
    lines.append(time).append(" ").append(1, streams[second - 1]).append(" n=" + time + ";");
  }
  return rowsOf("SELECT " + columns + " FROM " + pattern, lines);
}

TEST_CASE("SEQ, AND and OR") {
  CHECK(matchesOf("a.n, b.n", "SEQ(a, b) WITHIN 9 SEC", "baacbb") == "5: 2 5, 5: 3 5");
  CHECK(matchesOf("a.n, b.n", "AND(a, b) WITHIN 9 SEC", "bab") == "2: 2 1, 3: 2 3");
  CHECK(matchesOf("a.n, b.n", "OR(a, b) WITHIN 9 SEC", "ba") == "1: NULL 1, 2: 2 NULL");
  CHECK(matchesOf("b.n, c.n, d.n", "SEQ(a, OR(SEQ(b, c), d)) WITHIN 9 SEC", "abdc") ==
        "4: 2 4 NULL");
  CHECK(matchesOf("b.n, c.n, d.n", "SEQ(a, AND(b, c), d) WITHIN 9 SEC", "acdbd") == "5: 4 2 5");
}

TEST_CASE("an attempt lasts for less than WITHIN") {
  const char* rule = "SELECT a.time FROM SEQ(a, b) WITHIN 5 SEC";
  CHECK(rowsOf(rule, "0 a; 4.999999 b") == "4.999999: @0");
  CHECK(rowsOf(rule, "0 a; 5 b").empty());
  CHECK(rowsOf(rule, "0 b; 0 a").empty());
  CHECK(rowsOf(rule, "0 a; 0 b") == "0: @0");
}

TEST_CASE("BY keeps attempts apart, and an event with NULL there takes no part") {
  CHECK(rowsOf("SELECT a.k, a.n FROM SEQ(a, b) BY k, n WITHIN 9 SEC",
               "1 a k=p n=1; 2 a k=p n=2; 3 a k=q; 4 b k=q; 5 b k=p n=2") == "5: p 2");
}

TEST_CASE("an event is offered to older attempts before it opens its own") {
  CHECK(matchesOf("p.n, q.n", "SEQ(a p, a q) WITHIN 9 SEC", "aaa") == "2: 1 2, 3: 2 3");
  CHECK(matchesOf("p.n, q.n", "SEQ(a p, a q) WITHIN 9 SEC CONSUME", "aaaa") == "2: 1 2, 4: 3 4");
}

TEST_CASE("repeats take as many events as they say") {
  const auto taken = [](const std::string& repeat, std::string_view streams) {
    return matchesOf("COLLECT(b.n)", "SEQ(a, b" + repeat + ", c) WITHIN 9 SEC", streams);
  };
  CHECK(taken("+", "acbbc") == "5: [3,4]");
  CHECK(taken("*", "ac") == "2: []");
  CHECK(taken("?", "abbc") == "4: [2]");
  CHECK(taken("{2}", "abcbbc") == "6: [2,4]");
  CHECK(taken("{2,3}", "abbbbc") == "6: [2,3,4]");
  CHECK(taken("{2,}", "abbbbc") == "6: [2,3,4,5]");
}

TEST_CASE("an attempt that could take more matches when the time is up") {
  CHECK(matchesOf("COUNT(b), b.n", "SEQ(a, b+) WITHIN 5 SEC", "abb..b") == "6: 2 3");
  CHECK(matchesOf("COUNT(b), b.n", "SEQ(a, b{1,2}) WITHIN 5 SEC", "abb") == "3: 2 3");
}

TEST_CASE("an event that fits several steps goes to the first that needs one") {
  CHECK(matchesOf("COLLECT(p.n), q.n", "SEQ(a, b+ p, b q) WITHIN 9 SEC", "abbb") == "3: [2] 3");
  CHECK(matchesOf("COLLECT(p.n), COUNT(q)", "SEQ(a, b* p, b* q) WITHIN 9 SEC", "abb") ==
        "10: [2,3] 0");
}

TEST_CASE("MATCH STRICT takes the very next event of the pattern's streams") {
  CHECK(matchesOf("a.n", "SEQ(a, b) WITHIN 9 SEC MATCH STRICT", "aacb") == "4: 2");
  CHECK(matchesOf("a.n, COUNT(b)", "SEQ(a, b+) WITHIN 9 SEC MATCH STRICT", "abba") == "4: 1 2");
  CHECK(matchesOf("a.n, COUNT(b)", "SEQ(a, b+, NOT c) WITHIN 9 SEC MATCH STRICT", "abaab") ==
        "10: 1 1, 13: 4 1");
  CHECK(rowsOf("SELECT a.k FROM SEQ(a, b) BY k WITHIN 9 SEC MATCH STRICT",
               "1 a k=p; 2 a k=q; 3 b k=p") == "3: p");
}

TEST_CASE("MATCH ANY gives every combination") {
  CHECK(matchesOf("a.n, b.n", "SEQ(a, b) WITHIN 9 SEC MATCH ANY", "aabb") ==
        "3: 1 3, 3: 2 3, 4: 1 4, 4: 2 4");
  Rig rig("CREATE RULE r AS SELECT COUNT(b) FROM SEQ(a, b+, c) WITHIN 9 SEC MATCH ANY");
  CHECK(rig.feed("1 a; 2 b; 3 b; 4 b; 5 b; 6 c").output().size() == 15);
}

TEST_CASE("with CONSUME an event is in only one match") {
  CHECK(matchesOf("a.n, b.n", "SEQ(a, b) WITHIN 9 SEC CONSUME", "aabb") == "3: 1 3, 4: 2 4");
  CHECK(matchesOf("a.n", "SEQ(a, b, c) WITHIN 9 SEC CONSUME", "aabcc") == "4: 1");
}

TEST_CASE("a term belongs to the last step that it names") {
  CHECK(matchesOf("b.n", "SEQ(a, b) WITHIN 9 SEC WHERE b.n > a.n + 1", "abbb") == "3: 3");
  CHECK(matchesOf("a.n, b.n", "AND(a, b) WITHIN 9 SEC WHERE a.n > b.n + 1", "baa") == "3: 3 1");
  CHECK(matchesOf("c.n", "SEQ(a, b?, c) WITHIN 9 SEC WHERE b.n > 9", "abc") == "3: 3");
  CHECK(matchesOf("a.n", "OR(a, b) WITHIN 9 SEC WHERE b.n > 9", "ab") == "1: 1");
}

TEST_CASE("NOT between steps") {
  CHECK(matchesOf("a.n", "SEQ(a, NOT c, b) WITHIN 9 SEC", "cacab") == "5: 4");
  CHECK(matchesOf("a.n", "SEQ(a, NOT c, b) WITHIN 9 SEC WHERE c.n > a.n + 1", "acb") == "3: 1");
  CHECK(matchesOf("a.n", "SEQ(a, NOT b z, b) WITHIN 9 SEC", "ab") == "2: 1");
  CHECK(matchesOf("b.n", "SEQ(a{2}, NOT c, b) WITHIN 9 SEC", "acab") == "4: 4");
  CHECK(matchesOf("a.n", "SEQ(a, NOT c, b) WITHIN 9 SEC WHERE c.n = b.n - 1", "ac.bacb") == "4: 1");
}

TEST_CASE("NOT at the end") {
  CHECK(matchesOf("a.n", "SEQ(a, NOT b) WITHIN 3 SEC", "a.ba..b") == "7: 4");
  CHECK(matchesOf("a.n", "SEQ(SEQ(a, NOT c), b, d) WITHIN 9 SEC", "abcd") == "4: 1");
  CHECK(matchesOf("a.n", "SEQ(SEQ(a, NOT c), b, d) WITHIN 9 SEC", "acbd").empty());
}

TEST_CASE("NOT at the start looks back") {
  CHECK(matchesOf("a.n", "SEQ(NOT b, a) WITHIN 3 SEC", "ab.aa") == "1: 1, 5: 5");
  CHECK(matchesOf("a.n", "SEQ(NOT a old, a) WITHIN 2 SEC", "aaa.a") == "1: 1, 5: 5");
}

TEST_CASE("NOT in AND forbids events before, between and after") {
  const auto matches = [](std::string_view streams) {
    return matchesOf("b.n", "AND(a, b, NOT c) WITHIN 4 SEC", streams);
  };
  CHECK(matches("c...ba..c") == "9: 5");
  CHECK(matches(".c..ba").empty());
  CHECK(matches("bca").empty());
  CHECK(matches("ba.c").empty());
}

TEST_CASE("a term with a step's field and its aggregate is checked for each event but the first") {
  const char* warming =
      "SELECT FIRST(s.x), s.x FROM SEQ(a{3,} s) BY k WITHIN 1 HOUR MATCH STRICT CONSUME "
      "WHERE s.x > PREVIOUS(s.x) AND MAX(s.x) > 8";
  CHECK(rowsOf(warming, "1 a k=p x=5; 2 a k=p x=6; 3 a k=p x=7; 4 a k=p x=9; 5 a k=p x=1") ==
        "5: 5.0 9.0");
  CHECK(rowsOf(warming, "1 a k=p x=5; 2 a k=p x=6; 3 a k=p x=7; 5 a k=p x=1").empty());
}

TEST_CASE("a term with only aggregates is checked on the finished match") {
  CHECK(matchesOf("a.n", "SEQ(a, b+, c) WITHIN 9 SEC WHERE COUNT(b) > 1", "abcbcabbc") == "9: 6");
  CHECK(matchesOf("a.n", "SEQ(a, b+, c) WITHIN 9 SEC HAVING COUNT(b) > 1", "abcbcabbc") == "9: 6");
  CHECK(matchesOf("c.n", "SEQ(a, b+, c) WITHIN 9 SEC WHERE c.n > SUM(b.n)", "abbccc") == "6: 6");
}

TEST_CASE("a pattern can be joined with lists, and can have a rule for a step") {
  CHECK(matchesOf("v", "SEQ(a, b) WITHIN 9 SEC, UNNEST([a.n, b.n]) v", "ab") == "2: 1, 2: 2");
  CHECK(matchesOf("COLLECT(pair.n)",
                  "SEQ(pair{2}) WITHIN 9 SEC; "
                  "CREATE RULE pair AS SELECT a.n FROM SEQ(a, b) WITHIN 2 SEC",
                  "ab.ab") == "5: [1,4]");
}

}  // namespace
}  // namespace edge::rules
