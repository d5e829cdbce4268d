#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

/// The rule's rows when stream `b` is impaired from second `from` to second `to`.
std::string withOutage(const std::string& select, const char* before, const char* from,
                       const char* to, const char* after) {
  Rig rig("CREATE RULE r AS " + select);
  rig.feed(before).feed(from).engine().setImpaired(rig.stream("b"), true);
  rig.feed(to).engine().setImpaired(rig.stream("b"), false);
  return rig.feed(after).finish().rows();
}

TEST_CASE("a row is uncertain when an event behind it is") {
  const char* lines = "1 a n=1 uncertain=true; 2 a n=2; 3 a n=3; 4 b";
  CHECK(rowsOf("SELECT n, uncertain AS doubted FROM a WHERE n < 3", lines) ==
        "1: 1 true ?, 2: 2 false");
  CHECK(rowsOf("SELECT SUM(n) FROM a [ROWS 2]", lines) == "1: 1 ?, 2: 3 ?, 3: 5");
  CHECK(rowsOf("SELECT a.n FROM SEQ(a, b) WITHIN 9 SEC", lines) == "4: 1 ?, 4: 2, 4: 3");
  CHECK(rowsOf("SELECT a.n FROM b JOIN a [ROWS 9] ON a.n < 3", lines) == "4: 1 ?, 4: 2");
}

TEST_CASE("a match that rests on NOT is uncertain when its stream was impaired meanwhile") {
  const char* absence = "SELECT a.n FROM SEQ(a, NOT b) WITHIN 5 SEC";
  CHECK(withOutage(absence, "0 a n=1; 4 a n=2", "6", "7", "8 a n=3") == "5: 1, 9: 2 ?, 13: 3");
  CHECK(withOutage(absence, "0 a n=1", "1", "99", "") == "5: 1 ?");
  CHECK(withOutage("SELECT a.n FROM SEQ(a, NOT b, c) WITHIN 9 SEC", "0 a n=1", "1", "2",
                   "3 a n=2; 4 c") == "4: 1 ?, 4: 2");
  CHECK(withOutage("SELECT a.n FROM SEQ(NOT b, a) WITHIN 5 SEC", "", "1", "2",
                   "6 a n=1; 8 a n=2") == "6: 1 ?, 8: 2");
}

TEST_CASE("an outage of another stream, or one that nothing rests on, leaves a row certain") {
  CHECK(withOutage("SELECT a.n FROM SEQ(a, NOT c) WITHIN 5 SEC", "0 a n=1", "1", "2", "") ==
        "5: 1");
  CHECK(withOutage("SELECT a.n FROM SEQ(a, b) WITHIN 5 SEC", "0 a n=1", "1", "2", "3 b") == "3: 1");
}

TEST_CASE("a row that matched nothing in an impaired stream is uncertain") {
  CHECK(withOutage("SELECT a.n FROM a ANTI JOIN b [RANGE 5 SEC] ON b.n = a.n", "", "1", "2",
                   "6 a n=1; 8 a n=2") == "6: 1 ?, 8: 2");
  CHECK(withOutage("SELECT a.n FROM a LEFT JOIN b [RANGE 5 SEC] ON b.n = a.n", "0 b n=1", "1", "2",
                   "3 a n=1; 4 a n=2") == "3: 1, 4: 2 ?");
  CHECK(withOutage("SELECT a.n FROM a [RANGE 5 SEC] ANTI JOIN b [RANGE 5 SEC] ON b.n = a.n",
                   "0 a n=1", "1", "2", "20 a n=2") == "5: 1 ?, 25: 2");
  CHECK(withOutage("SELECT n FROM a WHERE NOT EXISTS (SELECT 1 FROM b [RANGE 5 SEC])", "", "1", "2",
                   "6 a n=1; 8 a n=2") == "6: 1 ?, 8: 2");
}

TEST_CASE("the end of a session rests on a silence") {
  CHECK(withOutage("SELECT COUNT(*) FROM b [SESSION 5 SEC]", "0 b", "1", "2", "20 b") ==
        "5: 1 ?, 25: 1");
}

TEST_CASE("a rule's stream is impaired while a stream that it reads is") {
  CHECK(withOutage("SELECT a.n FROM SEQ(a, NOT copy) WITHIN 5 SEC;"
                   "CREATE RULE copy AS SELECT n FROM b",
                   "0 a n=1", "1", "2", "3 a n=2") == "5: 1 ?, 8: 2");
}

}  // namespace
}  // namespace edge::rules
