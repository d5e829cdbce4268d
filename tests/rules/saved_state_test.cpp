#include <array>

#include "core/random.h"
#include "rules/state/saved.h"
#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

using Names = std::vector<std::string>;

Names changedBetween(const std::string& before, const std::string& after) {
  return Rig(after).restore(Rig(before).saved()).changed;
}

/// The rows of `r` that come after a restart.
std::string afterRestart(const std::string& rules, const char* before, const char* after) {
  Rig restarted(rules);
  restarted.restore(Rig(rules).feed(before).saved());
  return restarted.feed(after).rows();
}

std::string rowsIn(Rig& rig, std::string_view table, std::size_t skipped = 0,
                   std::size_t most = 99) {
  std::string text;
  for (const auto& row : rig.engine().tableRows(table, skipped, most))
    text += show(Value::ofList(row));
  return text;
}

TEST_CASE("a rule has not changed when only its looks or its place have") {
  CHECK(
      changedBetween("CREATE RULE r AS SELECT k, SUM(n) FROM a [RANGE 5 SEC] GROUP BY k",
                     "CREATE STREAM e (n INTEGER); create rule R as -- why\n select K,sum( n )\r\n"
                     "from a[range 5 sec] /* how */ group by k;")
          .empty());
  CHECK(changedBetween("CREATE RULE r AS SELECT n FROM a WHERE k = 'x'",
                       "CREATE RULE r AS SELECT n FROM a WHERE k = 'X'") == Names{"r"});
}

TEST_CASE("a rule changes with what it reads, and with the rules that feed it") {
  const std::string readers =
      "CREATE RULE q AS SELECT n FROM p; CREATE RULE r AS SELECT n FROM q;"
      "CREATE RULE s AS SELECT n FROM b;";
  CHECK(changedBetween(readers + "CREATE RULE p AS SELECT n FROM a",
                       readers + "CREATE RULE p AS SELECT n FROM a WHERE n > 1") ==
        Names{"p", "q", "r"});
  CHECK(changedBetween(readers + "CREATE STREAM p (n INTEGER)",
                       readers + "CREATE STREAM p (n REAL)") == Names{"q", "r"});
  const std::string join = "CREATE RULE r AS SELECT t.n FROM a, t;";
  CHECK(changedBetween(join + "CREATE TABLE t (n INTEGER)",
                       join + "CREATE TABLE t (k TEXT, n INTEGER)") == Names{"r"});
}

TEST_CASE("a new action keeps a rule's state unless it needs more of it") {
  const std::string rule =
      "CREATE RULE q AS SELECT k FROM r;"
      "CREATE RULE r AS SELECT k, COUNT(*) AS c FROM a [RANGE 9 SEC] GROUP BY k ";
  CHECK(changedBetween(rule + "EMIT Alert", rule + "EMIT Other (m = c + 1) WHEN c > 2").empty());
  CHECK(changedBetween(rule + "EMIT Alert (m = x)", rule + "EMIT Alert (o = x + 1)").empty());
  CHECK(changedBetween(rule + "EMIT Alert (m = x)", rule + "EMIT Alert (m = n)") == Names{"r"});
  CHECK(changedBetween(rule + "EMIT Alert (m = MIN(n))", rule + "EMIT Alert (m = MAX(n))") ==
        Names{"r"});
}

TEST_CASE("a rule that rests on raw reads starts empty only when those were lost") {
  const char* rules =
      "CREATE RULE raw AS SELECT antenna FROM read;"
      "CREATE RULE r AS SELECT MIN(antenna) FROM raw [RANGE 1 HOUR];"
      "CREATE RULE s AS SELECT MIN(n) FROM a [RANGE 1 HOUR]";
  const auto read_at = [](Rig& rig, double second, int antenna) {
    const Schema& schema = rig.catalog()[stream::kRead];
    std::vector<Value> fields(schema.fields.size());
    fields[schema.find("antenna").value()] = Value::ofInteger(antenna);
    rig.engine().push({.stream = stream::kRead, .time = test::at(second), .fields = fields});
  };
  Rig first(rules);
  read_at(first.feed("0 a n=1"), 1, 1);
  CHECK(first.engine().restsOnReads("r"));
  CHECK_FALSE(first.engine().restsOnReads("s"));
  CHECK(first.engine().notes().size() == 2);
  for (const bool lost : {false, true}) {
    Rig second(rules);
    CHECK(second.restore(first.saved(), lost).changed.empty());
    read_at(second.feed("2 a n=2"), 3, 2);
    CHECK(second.rows() == (lost ? "3: 2" : "3: 1"));
    CHECK(second.rows("s") == "2: 1");
  }
}

TEST_CASE("a table whose columns changed keeps what still fits") {
  Rig first("CREATE TABLE t (k TEXT PRIMARY KEY, n INTEGER, o TEXT)");
  first.feed(
      R"(0 table name=t op=upsert rows=[{"k":"p","n":1,"o":"x"},{"k":"q","n":1},{"k":"r"}])");
  const auto under = [&](const std::string& columns) {
    Rig second("CREATE TABLE t " + columns);
    const Names warnings = second.restore(first.saved()).warnings;
    REQUIRE(warnings.size() == 1);
    return rowsIn(second, "t") + warnings[0].substr(warnings[0].find(';'));
  };
  CHECK(under("(N REAL, w TEXT, k TEXT PRIMARY KEY)") ==
        "[1.0,NULL,p][1.0,NULL,q][NULL,NULL,r]; 3 of its 3 rows still fit");
  CHECK(under("(k TEXT, n INTEGER PRIMARY KEY, o TEXT)") ==
        "[q,1,NULL]; 1 of its 3 rows still fit");
  CHECK(under("(k TEXT PRIMARY KEY, o TIME)") ==
        "[p,NULL][q,NULL][r,NULL]; 3 of its 3 rows still fit, and 1 values do not suit their new "
        "type");
  CHECK(Rig("").restore(first.saved()).warnings ==
        Names{"table t is no longer declared; its 3 rows are dropped"});
}

TEST_CASE("the built-in tables survive, and stays are still forgotten in time") {
  const char* rules =
      "CREATE RULE r AS SELECT COUNT(*) FROM a, presence;"
      "CREATE RULE s AS SELECT COUNT(*) FROM a, stays";
  Rig first(rules);
  first.feed("1 arrival epc=AA01 zone=y; 2 arrival epc=AA01 zone=z; 3 arrival epc=AA02 zone=z");
  first.feed(R"(4 table name=contents op=upsert rows=[{"child":"AA01","parent":"BB01"}])");
  Rig second(rules);
  int changes = 0;
  second.engine().watchContents([&](const Epc&, const Epc&) { ++changes; });
  second.restore(first.saved());
  CHECK(changes == 0);
  CHECK(rowsIn(second, "contents") == "[AA01,BB01]");
  CHECK(second.feed("5 a; 700000 a").rows() == "5: 2, 700000: 2");
  CHECK(second.rows("s") == "5: 3, 700000: 2");
  CHECK(Rig(rules).restore(Rig("").saved()).warnings.size() == 2);
}

TEST_CASE("a rule that looks back only since a restart doubts what came before") {
  const std::string table = "CREATE TABLE t (k TEXT PRIMARY KEY);";
  Rig second(table + "CREATE RULE r AS SELECT t.k FROM a JOIN t AS OF a.end ON TRUE");
  second.restore(Rig(table).feed(R"(0 table name=t op=upsert rows=[{"k":"p"}]; 5)").saved());
  CHECK(second.feed("6 a end=1; 7 a").rows() == "6: p ?, 7: p");
}

TEST_CASE("saved rows keep their places when those are renumbered") {
  const char* rules = "CREATE RULE r AS SELECT n FROM a DELAY 5 SEC";
  Rig first(rules, {}, {"dock", "gone", "door", "dock"});
  const std::array<Value, 3> fields{};
  for (std::uint16_t place = 0; place < 4; ++place) {
    first.engine().push({first.stream("a"), PlaceId{place}, false, test::at(1), {}, {}, fields});
  }
  Rig second(rules, {}, {"door", "new", "dock", "dock"});
  second.restore(first.saved());
  std::vector<PlaceId> places;
  for (const OwnedEvent& row : second.finish().output()) places.push_back(row.place);
  CHECK(places == std::vector{PlaceId{2}, PlaceId::kNowhere, PlaceId{0}, PlaceId{3}});
}

TEST_CASE("an alarm stands through a restart, and is confirmed with the row that raised it") {
  const std::string rule =
      "CREATE RULE r AS SELECT k, n FROM a GROUP BY k RAISE WHEN n > 5 FOR 2 SEC ";
  Rig second(rule + "EMIT Alert (m = n + 1) WHEN k <> 's'");
  second.restore(
      Rig(rule + "EMIT Alert").feed("0 a k=p n=6; 0 a k=s n=6; 3 a k=p n=9; 3 a k=q n=7").saved());
  second.engine().confirmAlarms();
  CHECK(second.emitted() == "still 2 Alert raised p (m=7)\n");
  CHECK(second.feed("4 a k=p n=8; 6 a k=p n=1").rows() == "5: q 7 raised, 6: p 1 cleared");
}

TEST_CASE("a clock and the alarms that it polls go on after a restart") {
  CHECK(afterRestart("CREATE TABLE t (k TEXT); CREATE RULE r AS SELECT k FROM EVERY 2 SEC, t GROUP "
                     "BY k RAISE WHEN TRUE",
                     R"(1 table name=t op=upsert rows=[{"k":"p"},{"k":"q"}]; 3)",
                     R"(5 table name=t op=delete rows=[{"k":"p"}]; 9)") == "6: p cleared");
  Rig second("CREATE RULE r AS SELECT 1 FROM EVERY 2 SEC");
  second.restore(Rig("").feed("3").saved());
  CHECK(second.feed("7").rows() == "4: 1, 6: 1");
}

TEST_CASE("doubt survives a restart") {
  const char* rules = "CREATE RULE r AS SELECT a.n FROM SEQ(NOT b, a) WITHIN 5 SEC";
  Rig first(rules);
  first.feed("0").downUntil(2);
  Rig second(rules);
  second.restore(first.saved());
  CHECK(second.feed("6 a n=1; 8 a n=2").rows() == "6: 1 ?, 8: 2");
  CHECK(afterRestart("CREATE RULE r MEMORY 1 KB AS SELECT MAX(n) FROM a [RANGE 5 SEC]",
                     repeated("0 a n=#;", 50).c_str(), "1 a n=99; 9 a n=1") == "1: 99 ?, 9: 1");
}

TEST_CASE("a rule's reach covers its windows and those of the rules that feed it") {
  const auto reach_of = [](const std::string& select) {
    const auto reach = Rig("CREATE RULE p AS SELECT MAX(n) AS n FROM a [RANGE 1 MINUTE];"
                           "CREATE RULE u AS SELECT MAX(n) AS n FROM a [ROWS 2];"
                           "CREATE RULE r AS " +
                           select)
                           .engine()
                           .reach("r");
    return reach ? toSeconds(*reach) : -1;
  };
  CHECK(reach_of("SELECT n FROM a") == 0);
  CHECK(reach_of("SELECT SUM(n) FROM p [RANGE 5 SEC] DELAY 2 SEC") == 67);
  CHECK(reach_of("SELECT a.n FROM SEQ(NOT b, a, c) WITHIN 5 SEC") == 10);
  CHECK(reach_of("SELECT n FROM u") == -1);
  CHECK(reach_of("SELECT COUNT(*) FROM a [SESSION 5 SEC]") == -1);
  CHECK(reach_of("SELECT n FROM a RAISE WHEN n > 1") == -1);
}

TEST_CASE("a rule that is warmed up over its reach is as sure as one that always ran") {
  const char* rules = "CREATE RULE r AS SELECT COUNT(*) FROM a [RANGE 10 SEC]";
  const auto warmed_over = [&](const char* history) {
    Rig live(rules);
    live.restore(Rig("").feed("20").saved());
    live.engine().adopt("r", Rig(rules).feed(history).engine());
    return live.feed("21 a").rows();
  };
  CHECK(warmed_over("10; 12 a; 18 a; 20") == "21: 3");
  CHECK(warmed_over("15; 18 a; 20") == "21: 2 ?");
  CHECK_THROWS_AS(warmed_over("19"), Error);
}

TEST_CASE("damaged state is refused") {
  const char* rules = "CREATE RULE r AS SELECT COLLECT(a.k) FROM SEQ(a+, b) WITHIN 9 SEC";
  const std::string saved = Rig(rules).feed("1 a k=p; 2 a k=q; 3 a k=r").saved();
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string damaged = saved;
    const std::size_t at = random.below(saved.size());
    damaged[at] = static_cast<char>(damaged[at] ^ static_cast<char>(1 + random.below(255)));
    if (trial % 3 == 1) damaged.resize(at);
    if (trial % 3 == 2) damaged.erase(at, 1 + random.below(9));
    CHECK_THROWS_AS(Rig(rules).restore(damaged), Error);
  }
}

TEST_CASE("saved state has the same bytes in every version and on every platform") {
  Rig rig(
      "CREATE TABLE t (k TEXT PRIMARY KEY, n INTEGER);"
      "CREATE RULE p AS SELECT k, SUM(n) AS n, COUNT(DISTINCT x) FROM a [ROWS 3] GROUP BY k INSERT "
      "INTO t;"
      "CREATE RULE q AS SELECT DISTINCT p.k FROM SEQ(NOT b, p+, c) WITHIN 9 SEC MATCH ANY;"
      "CREATE RULE r AS SELECT MAX(x) FROM a [SESSION 5 SEC] DELAY 1 SEC RAISE WHEN MAX(x) > 0");
  rig.feed("0 b; 1 a k=p n=1 x=0.5; 8 a k=q n=-2 x=2; 9 a k=p n=3");
  // If this must change, so must kRuleStateFormat or the engine's format.
  CHECK(digestOf(rig.saved()) == 2261074405292756035ULL);
}

TEST_CASE("statistics tell what each rule took, gave and holds") {
  const std::string text =
      "CREATE RULE r MEMORY 1 KB AS -- why\n  SELECT MAX(n) FROM a [ROWS 99] WHERE n > 0 HAVING "
      "MAX(n) > 200";
  Rig rig("-- before\n" + text + ";\n-- after");
  const RuleStats stats = rig.feed(repeated("0 a n=#;", 257)).engine().stats().at(0);
  CHECK(stats.name == "r");
  CHECK(std::string(stats.text) == text);
  CHECK(stats.rows_in == 256);
  CHECK(stats.rows_out == 56);
  CHECK(stats.state_bytes == rig.engine().stateSize());
  CHECK(stats.drops > 0);
  CHECK(stats.drops == rig.counted("rules.dropped.memory"));
  // By the rig's stopwatch, all that is timed takes a microsecond.
  CHECK((stats.cost == 256us));
}

TEST_CASE("a table is read a page at a time") {
  Rig rig("CREATE TABLE t (n INTEGER); CREATE RULE r AS SELECT n FROM a INSERT INTO t");
  rig.feed(repeated("0 a n=#;", 5));
  CHECK(rowsIn(rig, "t", 1, 2) == "[1][2]");
  CHECK(rowsIn(rig, "T", 4, 2) == "[4]");
  CHECK(rig.engine().tableStats().back().rows == 5);
  CHECK_THROWS_AS(rowsIn(rig, "u"), Error);
}

}  // namespace
}  // namespace edge::rules
