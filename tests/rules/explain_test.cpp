#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

std::string planOf(const std::string& select) {
  return Rig("CREATE RULE r MEMORY 2 MB AS " + select).engine().explain("r");
}

TEST_CASE("explain tells a rule's steps, and what bounds its state") {
  CHECK(planOf("SELECT k, AVG(x) FROM a [RANGE 1 MIN] WHERE n = 1 GROUP BY k EMIT Alert") ==
        "rule r (rules.sql:1)\n"
        "  read      a where n = 1\n"
        "  group     the window by k: AVG(x)\n"
        "            holds the rows of the last 1m\n"
        "  give      k TEXT, avg REAL\n"
        "  emit      Alert\n"
        "  state     at most 2 MB in all\n");
  CHECK(planOf("SELECT a.k FROM SEQ(a, NOT b) BY k WITHIN 5 SEC WHERE b.n > a.n") ==
        "rule r (rules.sql:1)\n"
        "  match     SEQ(a, NOT b) by k within 5s; next match\n"
        "            holds an attempt for each first event, for at most 5s\n"
        "    step    a\n"
        "    not     b where b.n > a.n\n"
        "  give      k TEXT\n"
        "  state     at most 2 MB in all\n");
}

TEST_CASE("explain shows where a join has no index") {
  CHECK(mentions(planOf("SELECT a.k FROM a JOIN b [RANGE 1 MIN] ON b.k = a.k"),
                 "b by index on k = a.k"));
  CHECK(mentions(planOf("SELECT a.k FROM a JOIN b [RANGE 1 MIN] ON b.k < a.k"),
                 "b by trying every row"));
}

TEST_CASE("explain points out state that time does not end") {
  Rig endless("CREATE RULE r AS SELECT SUM(n) FROM a [PARTITION BY k ROWS 3]");
  CHECK(mentions(endless.engine().explain("r"), "add a RANGE"));
  Rig bounded("CREATE RULE r AS SELECT SUM(n) FROM a [PARTITION BY k ROWS 3 RANGE 1 HOUR]");
  CHECK_FALSE(mentions(bounded.engine().explain("r"), "add a RANGE"));
}

}  // namespace
}  // namespace edge::rules
