// What the export accepts and refuses. tests/flink runs what it writes on real Flink.

#include "rules/flink/export.h"

#include <doctest/doctest.h>

#include "rules/flink/identity.h"

namespace edge::rules::flink {
namespace {

Export exported(const std::string& rules, const Request& request = {}) {
  const std::array files{std::make_shared<const Source>(Source{
      "rules.sql", rules + "\n;CREATE STREAM a (k TEXT, n INTEGER, x REAL, epc EPC, seq INTEGER);"
                           "CREATE STREAM b (k TEXT, n INTEGER); CREATE TABLE t (k TEXT);"})};
  return exportRules(files, {}, request);
}

/// Why the last rule is refused, without its place; "" if it is not.
std::string refusalOf(const std::string& select, const std::string& others = "") {
  const Export result = exported(others + "CREATE RULE r AS " + select, {.rules = {"r"}});
  CHECK(result.script.empty() == !result.refusals.empty());
  if (result.refusals.empty()) return "";
  const std::string& line = result.refusals.back();
  return line.substr(line.find("rule 'r': ") + 10);
}

bool holds(const Export& result, std::string_view text) {
  return result.script.find(text) != std::string::npos;
}

TEST_CASE("what Flink cannot do the same is refused by name") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"SELECT a.k FROM a JOIN t ON t.k = a.k", "the table t"},
      {"SELECT e FROM load, UNNEST(epcs) AS e", "UNNEST"},
      {"SELECT 1 AS one FROM EVERY 1 HOUR", "EVERY"},
      {"SELECT k FROM a GROUP BY k RAISE WHEN n > 1", "RAISE WHEN"},
      {"SELECT k FROM a WHERE EXISTS (SELECT 1 FROM b [RANGE 1 SEC])", "a subquery"},
      {"SELECT k FROM a WHERE uncertain", "uncertain, which needs to know of outages,"},
      {"SELECT UPPER(k) FROM a", "the function UPPER"},
      {"SELECT HOUR(time) FROM a", "the function HOUR"},
      {"SELECT x || '' FROM a", "turning REAL into TEXT"},
      {"SELECT k FROM a WHERE epc = k", "an EPC that is computed"},
      {"SELECT k FROM a WHERE epc < 'E280'", "the order of EPCs"},
      {"SELECT k FROM a WHERE k LIKE k", "LIKE with a pattern that is not a constant"},
      {"SELECT offsets FROM evidence", "a value of type LIST OF REAL"},
      {"SELECT STDDEV(x) FROM a [RANGE 1 SEC]", "STDDEV(x)"},
      {"SELECT COUNT(*) FROM a [RANGE 1000 DAYS]", "a window of over 999 days"},
      {"SELECT COUNT(*) FROM a [SESSION 1 SEC]", "SESSION"},
      {"SELECT COUNT(*) FROM a [ROWS 4 SLIDE 2]", "ROWS with RANGE or SLIDE"},
      {"SELECT COUNT(*) FROM a [ROWS 4] GROUP BY k",
       "ROWS with a GROUP BY that differs from PARTITION BY"},
      {"SELECT COUNT(*) FROM a [RANGE 5 SEC SLIDE 2 SEC]",
       "a SLIDE that is not whole milliseconds, or does not divide the RANGE,"},
      {"SELECT a.k FROM a JOIN b [ROWS 2] ON a.k = b.k", "ROWS in a window that is joined"},
      {"SELECT COUNT(*) FROM a JOIN b [RANGE 1 SEC] ON a.k = b.k",
       "grouping the rows of a join or a pattern in the same rule"},
      {"SELECT a.k FROM SEQ(a, b) WITHIN 1 SEC CONSUME", "CONSUME"},
      {"SELECT a.k FROM SEQ(a, b) WITHIN 1 SEC MATCH ANY", "MATCH ANY"},
      {"SELECT a.k FROM SEQ(a, b+) WITHIN 1 SEC", "a repeated or optional step"},
      {"SELECT a.k FROM AND(a, b) WITHIN 1 SEC", "AND(...)"},
      {"SELECT a.k FROM OR(a, b) WITHIN 1 SEC", "OR(...)"},
      {"SELECT a.k FROM SEQ(NOT b x, a, NOT b y) WITHIN 1 SEC",
       "a second NOT at the ends of a pattern"},
      {"SELECT a.k FROM SEQ(a, NOT b x, b) WITHIN 1 SEC WHERE x.n = b.n",
       "a NOT whose condition names a later step"},
  };
  for (const auto& refused : cases) {
    CAPTURE(refused.first);
    CHECK(refusalOf(refused.first) == refused.second + " does not translate");
  }
  CHECK(refusalOf("SELECT seq FROM a") == "forwarding overwrites the field seq");
  CHECK(refusalOf("SELECT k AS \"a`b\" FROM a") ==
        "the name 'a`b' must be at most 64 letters, digits, _ or -");
}

TEST_CASE("a chain of operations whose SQL doubles at each step is refused") {
  std::string chain = "x";
  for (int step = 0; step < 100; ++step) chain += " * x";
  CHECK(refusalOf("SELECT " + chain + " FROM a") == "an expression this long does not translate");
}

TEST_CASE("rows that Flink cannot keep in our order can be filtered, but go in no window") {
  for (const std::string select : {
           "SELECT a.k FROM SEQ(a, NOT b) WITHIN 1 SEC",
           "SELECT a.k FROM SEQ(a, b) WITHIN 1 SEC WHERE b.n > a.n",
           "SELECT k FROM a [RANGE 1 SEC SLIDE 1 SEC] GROUP BY k",
           "SELECT k FROM a UNION ALL SELECT k FROM a",
           "SELECT k FROM a DELAY 1 SEC",
       }) {
    CAPTURE(select);
    const std::string first = "CREATE RULE first AS " + select + ";";
    CHECK(refusalOf("SELECT k FROM first WHERE k = 'p'", first).empty());
    CHECK(refusalOf("SELECT COUNT(*) FROM first [RANGE 1 SEC]", first)
              .starts_with("a window, join, pattern or DISTINCT over the rows of "));
  }
  CHECK(refusalOf("SELECT a.k FROM SEQ(a, first) WITHIN 1 SEC",
                  "CREATE RULE first AS SELECT k FROM a;") ==
        "joining or matching a and first, which are made from the same events, does not translate");
}

TEST_CASE("a refusal has its place, and takes the rules that read that rule with it") {
  const Export result = exported(
      "CREATE RULE loud AS SELECT UPPER(k) FROM a;\n"
      "CREATE RULE echo AS SELECT * FROM loud;\n"
      "CREATE RULE fine AS SELECT k FROM b EMIT Alert");
  CHECK(result.refusals == std::vector<std::string>{
                               "rules.sql:1:28: rule 'loud': the function UPPER does not translate",
                               "rules.sql:2:35: rule 'echo': it reads loud, which is refused"});
  CHECK(result.streams == std::vector<std::string>{"b"});
  CHECK(result.with_actions == std::vector<std::string>{"fine"});
  CHECK(holds(result, "INSERT INTO `fine$sink`"));
  CHECK_FALSE(holds(result, "loud"));
}

TEST_CASE("a chosen rule brings the rules that it reads, without sinks") {
  const std::string rules =
      "CREATE RULE first AS SELECT k FROM a; CREATE RULE second AS SELECT k FROM first;"
      "CREATE RULE other AS SELECT UPPER(k) FROM b";
  const Export result = exported(rules, {.rules = {"SECOND"}});
  CHECK(result.refusals.empty());
  CHECK(holds(result, "`first$1` AS ("));
  CHECK(holds(result, "`second$sink`"));
  CHECK_FALSE(holds(result, "`first$sink`"));
  CHECK_THROWS_WITH(exported(rules, {.rules = {"secnod"}}),
                    "there is no rule 'secnod'; did you mean 'second'?");
}

TEST_CASE("what only an action needs does not stop a rule") {
  CHECK(refusalOf("SELECT COUNT(*) FROM a [RANGE 1 SEC] EMIT Alert (message = '' || STDDEV(x))")
            .empty());
}

TEST_CASE("options and text stay text") {
  const Export result = exported("CREATE RULE r AS SELECT k FROM a WHERE k = 'a;\\'",
                                 {.source = {{"connector", "kafka"}, {"topic", "it's {rule}"}},
                                  .sink = {{"topic", "rows-{rule}"}, {"format", "avro"}}});
  CHECK(
      holds(result, "'connector' = 'kafka',\n  'topic' = 'it''s {rule}',\n  'format' = 'json'\n)"));
  CHECK(holds(result, "'connector' = '?',\n  'topic' = 'rows-r',\n  'format' = 'avro'\n)"));
  CHECK(holds(result, "DECODE(X'613B5C', 'UTF-8')"));
}

TEST_CASE("EPCs are decoded only for rules that compare them") {
  CHECK_FALSE(holds(exported("CREATE RULE r AS SELECT epc FROM a"), "`epc$head`"));
  CHECK(holds(exported("CREATE RULE r AS SELECT COUNT(*) FROM a [RANGE 1 SEC] GROUP BY epc"),
              "`epc$head`"));
}

TEST_CASE("all spellings of an EPC have one identity") {
  for (const char* spelling : {"3074257BF7194E4000001A85", "urn:epc:id:sgtin:0614141.812345.6789",
                               "(01)80614141123458(21)6789"}) {
    CHECK(identityOf(Epc::parse(spelling)) == "sgtin 8061414112345 6789");
  }
  CHECK(identityOf(Epc::parse("e2801160")) == "raw E2801160");
}

}  // namespace
}  // namespace edge::rules::flink
