#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

/// The message, and below it the faulty line with its caret.
std::string reportOf(std::string_view rules) {
  try {
    const Rig rig(rules);
  } catch (const Error& error) {
    return error.what() + ("\n" + error.excerpt());
  }
  return "no error";
}

TEST_CASE("an error has its line, a caret and a suggestion") {
  CHECK(reportOf("CREATE RULE r AS\r\nSELECT 'é', portl FROM pass;") ==
        "rules.sql:2:13: there is no field 'portl'; did you mean 'portal'?\n"
        "  SELECT 'é', portl FROM pass;\n"
        "              ^");
  CHECK(reportOf("/* one\ntwo */ CREATE RULE r AS\nSELECT epc FORM pass;") ==
        "rules.sql:3:12: unexpected 'FORM'; did you mean 'FROM'?\n"
        "  SELECT epc FORM pass;\n"
        "             ^");
  CHECK(reportOf("CREATE RULE r AS SELECT 0 % 0 FROM a")
            .starts_with("rules.sql:1:27: division by zero\n"));
}

TEST_CASE("unknown names get the nearest known one") {
  checkRefusals({{"SELECT epc FROM arival", "did you mean 'arrival'?"},
                 {"SELECT came.zon FROM arrival came", "did you mean 'zone'?"},
                 {"SELECT cmae.zone FROM arrival came", "did you mean 'came'?"},
                 {"SELECT LENGHT(k) FROM a", "did you mean 'LENGTH'?"},
                 {"SELECT STDEV(x) FROM a [ROWS 5]", "did you mean 'STDDEV'?"},
                 {"SELECT n FROM a [RANGE 5 SECNDS]", "did you mean 'SECONDS'?"},
                 {"SELECT p.epc FROM SEQ(pass p, arrival) BY ecp WITHIN 1 SEC", "mean 'epc'?"},
                 {"SELECT epc AS child FROM pass INSERT INTO content", "mean 'contents'?"}});
}

TEST_CASE("wrong types are refused") {
  checkRefusals({{"SELECT k + 1 FROM a", "TEXT"},
                 {"SELECT n FROM a WHERE k = n", "TEXT"},
                 {"SELECT n FROM a WHERE n", "must be BOOLEAN, not INTEGER"},
                 {"SELECT n FROM a WHERE end - start > 5", "give it a unit"},
                 {"SELECT n FROM a WHERE time > k", "TIME"},
                 {"SELECT n FROM a WHERE time > 'noon'", "'noon'"},
                 {"SELECT epc FROM pass WHERE epc = 'no tag'", "'no tag'"},
                 {"SELECT epc FROM pass WHERE epc LIKE 'E2%'", "EPC_MATCHES"},
                 {"SELECT SUM(k) FROM a [ROWS 5]", "TEXT"},
                 {"SELECT LOWER(n) FROM a", "INTEGER"},
                 {"SELECT LOWER(k, k) FROM a", "LOWER"},
                 {"SELECT CASE WHEN TRUE THEN n ELSE k END FROM a", "does not go with"},
                 {"SELECT [[1]] FROM a", "a list cannot hold lists"},
                 {"SELECT v FROM a, UNNEST(n) v", "UNNEST takes a list"},
                 {"SELECT n FROM a UNION SELECT k FROM b", "TEXT"},
                 {"SELECT n FROM a UNION SELECT n, k FROM b", "has 2 columns"}});
}

TEST_CASE("text pasted from a word processor or another language is explained") {
  checkRefusals({{"SELECT n FROM a WHERE k = ‘p’", "curly"},
                 {"SELECT\u00A0n FROM a", "no-break space"},
                 {"SELECT n\u200B FROM a", "invisible"},
                 {"SELECT n – 1 FROM a", "typographic dash"},
                 {"SELECT n FROM a WHERE k = \"door-1\"", "single quotes"},
                 {"SELECT n FROM a WHERE n > 1 && n < 3", "write AND"},
                 {"SELECT n FROM a # all", "a comment starts with --"},
                 {"SELECT epc FROM pass WHERE epc = 3074257BF7194E4000001A85", "single quotes"},
                 {"SELECT 'p FROM a", "not closed"},
                 {"SELECT n /* FROM a", "no closing */"},
                 {"SELECT n FROM a ORDER BY n", "no ORDER BY"}});
}

TEST_CASE("a name must mean one thing") {
  checkRefusals({{"SELECT n FROM SEQ(a, b) WITHIN 1 SEC", "could be"},
                 {"SELECT 1 FROM SEQ(a, a) WITHIN 1 SEC", "is here twice"},
                 {"SELECT n AS v, k AS V FROM a", "two columns"},
                 {"SELECT n FROM a; CREATE STREAM R (n INTEGER)", "is also used at rules.sql:1"},
                 {"SELECT n FROM a; CREATE STREAM s (time TIME)", "already"},
                 {"SELECT n FROM a; CREATE STREAM s (n INTEGER, N TEXT)", "declared twice"}});
}

TEST_CASE("what has no meaning, or no bound, is refused") {
  checkRefusals(
      {{"SELECT COUNT(*) FROM a", "needs a window"},
       {"SELECT a.n FROM a JOIN b ON a.k = b.k", "needs a window"},
       {"SELECT n FROM a [ROWS 5] WHERE SUM(n) > 1", "use HAVING"},
       {"SELECT SUM(MAX(n)) FROM a [ROWS 5]", "inside another"},
       {"SELECT COUNT(*) FROM a [ROWS 5], b [ROWS 5]", "read it from a second one"},
       {"SELECT a.n FROM a FULL JOIN b [ROWS 5] ON TRUE", "both have windows"},
       {"SELECT b.n FROM a ANTI JOIN b [ROWS 5] ON TRUE", "has no fields here"},
       {"SELECT epc FROM presence", "FROM begins with a stream"},
       {"SELECT a.n FROM a, b [ROWS 1] AS OF a.end", "only a table"},
       {"SELECT COUNT(*) FROM a [RANGE 0 SEC]", "more than zero"},
       {"SELECT a.n FROM SEQ(a, b)", "WITHIN"},
       {"SELECT b.n FROM SEQ(a, NOT b) WITHIN 1 SEC", "has no fields here"},
       {"SELECT 1 FROM SEQ(NOT a) WITHIN 1 SEC", "a step without NOT"},
       {"SELECT 1 FROM OR(a, NOT b) WITHIN 1 SEC", "no alternative"},
       {"SELECT 1 FROM SEQ(a, SEQ(b, c)+) WITHIN 1 SEC", "make this pattern a rule"},
       {"SELECT 1 FROM SEQ(a, b) WITHIN 1 SEC MATCH ANY CONSUME", "cannot CONSUME"},
       {"SELECT 1 FROM OR(SEQ(a, b), c) WITHIN 1 SEC WHERE a.k = c.k", "never both happen"}});
}

TEST_CASE("cycles are refused, with the rules in them") {
  checkRefusals({{"SELECT n FROM r", "in a cycle"},
                 {"SELECT n FROM other; CREATE RULE other AS SELECT n FROM r", "other"},
                 {"SELECT a.n FROM SEQ(a, NOT r) WITHIN 1 SEC", "in a cycle"},
                 {"SELECT n FROM a WHERE EXISTS (SELECT 1 FROM r [ROWS 1])", "in a cycle"}});
}

}  // namespace
}  // namespace edge::rules
