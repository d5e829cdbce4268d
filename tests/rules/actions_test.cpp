#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

TEST_CASE("an action sees the row's columns, and then what SELECT could name") {
  Rig rig(
      "CREATE RULE r AS SELECT n + 1 AS n FROM a EMIT Note (column = n, field = a.n, other = k)");
  CHECK(rig.feed("1 a k=p n=1").emitted() == "1 Note (column=2 field=1 other=p)\n");
  Rig totals("CREATE RULE r AS SELECT k FROM a [ROWS 5] GROUP BY k EMIT Note (sum = SUM(n))");
  CHECK(totals.feed("1 a k=p n=1; 2 a k=p n=2").emitted() ==
        "1 Note p (sum=1)\n2 Note p (sum=3)\n");
}

TEST_CASE("after a UNION an action sees the columns only") {
  Rig rig("CREATE RULE r AS SELECT n FROM a UNION ALL SELECT n + 1 FROM b EMIT Note (v = n)");
  CHECK(rig.feed("1 a n=1; 2 b n=1").emitted() == "1 Note (v=1)\n2 Note (v=2)\n");
  checkRefusals({{"SELECT n FROM a UNION ALL SELECT n FROM b EMIT Note (v = k)", "'k'"}});
}

TEST_CASE("actions run in order, each when its condition is true") {
  Rig rig("CREATE RULE r AS SELECT n FROM a EMIT Big WHEN n > 1 EMIT Any");
  CHECK(rig.feed("1 a n=1; 2 a n=2; 3 a").emitted() == "1 Any ()\n2 Big ()\n2 Any ()\n3 Any ()\n");
  CHECK(rig.rows() == "1: 1, 2: 2, 3: NULL");
}

TEST_CASE("an action's key is the values of GROUP BY or BY") {
  Rig grouped("CREATE RULE r AS SELECT COUNT(*) FROM a [ROWS 1] GROUP BY k, n EMIT Note");
  CHECK(grouped.feed("1 a k=p n=7").emitted() == "1 Note p/7 ()\n");
  Rig pattern("CREATE RULE r AS SELECT a.n FROM SEQ(a, NOT b) BY k WITHIN 1 SEC EMIT Note");
  CHECK(pattern.feed("1 a k=p").finish().emitted() == "2 Note p ()\n");
}

TEST_CASE("a target is told what is known of its arguments at load") {
  Rig rig(R"(CREATE RULE r AS SELECT k FROM a
EMIT Note (fixed = 'a' || 1, varying = n, parts = [{type: 'po', "acme:line": n}]))");
  const EmitClause& clause = rig.clauses().at(0);
  CHECK(clause.rule == "r");
  CHECK(clause.where.line == 2);
  CHECK_FALSE(clause.edge_triggered);
  REQUIRE(clause.arguments.size() == 3);
  CHECK(clause.arguments[0].constant == Value::ofText("a1"));
  CHECK(clause.arguments[1].type == Type{Kind::kInteger});
  CHECK_FALSE(clause.arguments[1].constant);
  const EmitArgument& object = clause.arguments[2].parts.at(0);
  CHECK(object.written_out);
  CHECK(object.parts.at(0).constant == Value::ofText("po"));
  CHECK(object.parts.at(1).name == "acme:line");
  CHECK(rig.feed("1 a n=4").emitted() ==
        "1 Note (fixed=a1 varying=4 parts=[{type:po,acme:line:4}])\n");
}

}  // namespace
}  // namespace edge::rules
