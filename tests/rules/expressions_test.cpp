#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

TEST_CASE("literals") {
  checkValues({{"TRUE", "true"},
               {"24", "24"},
               {"-54.5", "-54.5"},
               {"1e3", "1000.0"},
               {"'it''s'", "it's"},
               {"1.5 HOURS", "5400s"},
               {"250 MS + 1 SEC + 1 MIN + 1 HOUR + 1 DAY + 1 WEEK", "694861.25s"},
               {"1 millisecond + 2 Seconds + 2 MINUTES + 2 DAYS + 2 WEEKS", "1382522.001s"},
               {"[1, 2]", "[1,2]"},
               {"[1, 2.5]", "[1.0,2.5]"},
               {"[]", "[]"},
               {R"({type: 'po', "acme:line": 4})", "{type:po,acme:line:4}"}});
}

TEST_CASE("arithmetic") {
  checkValues({{"1 + 2 * 3", "7"},
               {"(1 + 2) * 3", "9"},
               {"10 - 3 - 2", "5"},
               {"- 2 * - 3", "6"},
               {"7 / 2", "3.5"},
               {"6 / 2", "3.0"},
               {"7 % 4", "3"},
               {"-7 % 4", "-3"},
               {"1 + 0.5", "1.5"},
               {"9007199254740993 - 1", "9007199254740992"}});
}

TEST_CASE("times and durations") {
  checkValues({{"time + 5 SEC", "@5"},
               {"5 SEC + time", "@5"},
               {"time - 5 SEC", "@-5"},
               {"(time + 5 SEC) - time", "5s"},
               {"1 MIN - 15 SEC", "45s"},
               {"- (1 MIN)", "-60s"},
               {"1 MIN * 1.5", "90s"},
               {"2 * 1 MIN", "120s"},
               {"1 MIN / 4", "15s"},
               {"1 HOUR / 40 MIN", "1.5"}});
}

TEST_CASE("comparisons") {
  checkValues({{"1 = 1.0", "true"},
               {"1 <> 2 AND 1 != 2 AND 1 < 2 AND 2 <= 2 AND 3 > 2.5 AND 3 >= 3", "true"},
               {"9007199254740993 > 9007199254740992", "true"},
               {"'a' = 'A'", "false"},
               {"'Z' < 'a' AND 'z' < 'é' AND 'a' < 'ab'", "true"},
               {"2 BETWEEN 2 AND 3", "true"},
               {"4 NOT BETWEEN 2 AND 3", "true"},
               {"2 IN (1, 2.0)", "true"},
               {"2 NOT IN [1, 3]", "true"},
               {"2 IN []", "false"},
               {"1 + 1 || 3 = '23'", "true"},
               {"NOT 1 = 2", "true"},
               {"TRUE OR TRUE AND FALSE", "true"},
               {"NOT FALSE AND FALSE", "false"}});
}

TEST_CASE("LIKE") {
  checkValues({{"'rack-12' LIKE 'rack-%'", "true"},
               {"'Rack-12' LIKE 'rack-%'", "false"},
               {"'' LIKE '%'", "true"},
               {"'' LIKE '_'", "false"},
               {"'é' LIKE '_'", "true"},
               {"'aab' LIKE '%ab'", "true"},
               {"'abc' LIKE 'a.c'", "false"},
               {"'abc' NOT LIKE 'ab'", "true"},
               {"'5%' LIKE '5!%' ESCAPE '!'", "true"},
               {"'55' LIKE '5!%' ESCAPE '!'", "false"}});
}

TEST_CASE("NULL means unknown") {
  checkValues({{"n + 1", "NULL"},
               {"n = n", "NULL"},
               {"k || 'a'", "NULL"},
               {"NOT n = 1", "NULL"},
               {"n = 1 AND FALSE", "false"},
               {"n = 1 AND TRUE", "NULL"},
               {"n = 1 OR TRUE", "true"},
               {"n = 1 OR FALSE", "NULL"},
               {"1 IN (1, NULL)", "true"},
               {"2 IN (1, NULL)", "NULL"},
               {"2 NOT IN (1, n)", "NULL"},
               {"5 BETWEEN n AND 3", "false"},
               {"n IS NULL AND 1 IS NOT NULL", "true"},
               {"(n = 1) IS TRUE OR (n = 1) IS FALSE", "false"},
               {"(n = 1) IS NOT TRUE", "true"},
               {"n IS DISTINCT FROM 1", "true"},
               {"n IS NOT DISTINCT FROM NULL", "true"},
               {"LOWER(k)", "NULL"},
               {"GREATEST(1, n)", "NULL"},
               {"COALESCE(n, NULL, 2, 3)", "2"},
               {"COALESCE(n, 2, 0.5)", "2.0"},
               {"NULLIF(1, 1)", "NULL"},
               {"NULLIF(1, n)", "1"}});
  CHECK(rowsOf("SELECT n FROM a WHERE NOT n = 1", "1 a n=1; 2 a; 3 a n=3") == "3: 3");
}

TEST_CASE("CASE") {
  checkValues({{"CASE WHEN n = 1 THEN 'a' WHEN TRUE THEN 'b' WHEN TRUE THEN 'c' END", "b"},
               {"CASE WHEN FALSE THEN 1 END", "NULL"},
               {"CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END", "b"},
               {"CASE n WHEN NULL THEN 'a' ELSE 'z' END", "z"},
               {"CASE WHEN TRUE THEN 1 ELSE 0.5 END", "1.0"},
               {"CASE WHEN TRUE THEN end END", "@0"}});
}

TEST_CASE("|| joins lists, or any single values as text") {
  checkValues(
      {{"[1] || [2, 3]", "[1,2,3]"},
       {"'n' || 1 || TRUE || 1.5", "n1true1.5"},
       {"'' || time", "2026-03-02T08:00:00.000Z"},
       {"'' || CAST('3074257BF7194E4000001A85' AS EPC)", "urn:epc:id:sgtin:0614141.812345.6789"}});
}

TEST_CASE("text is converted where an EPC, a time or a duration is expected") {
  checkValues({{"time = '2026-03-02T09:00:00+01:00'", "true"},
               {"390 MIN = '06:30'", "true"},
               {"GTIN('3074257BF7194E4000001A85')", "80614141123458"}});
  const char* pass = "1 pass portal=p epc=3074257BF7194E4000001A85";
  CHECK(rowsOf("SELECT 1 FROM pass WHERE epc = 'urn:epc:id:sgtin:0614141.812345.6789'", pass) ==
        "1: 1");
  CHECK(rowsOf("SELECT 1 FROM pass WHERE epc IN ('E280', '(01)80614141123458(21)6789')", pass) ==
        "1: 1");
  CHECK(rowsOf("SELECT SERIAL(k) FROM a", "1 a k=3074257BF7194E4000001A85") == "1: 6789");
}

TEST_CASE("CAST") {
  checkValues({{"CAST('12' AS INTEGER)", "12"},
               {"CAST('-1.5' AS REAL)", "-1.5"},
               {"CAST(2 AS REAL)", "2.0"},
               {"CAST(2.0 AS INTEGER)", "2"},
               {"CAST(12 AS TEXT) || ''", "12"},
               {"CAST('true' AS BOOLEAN)", "true"},
               {"CAST('2026-03-02T08:00:05Z' AS TIME)", "@5"},
               {"CAST('06:30' AS DURATION)", "23400s"},
               {"CAST(NULL AS TEXT)", "NULL"}});
}

}  // namespace
}  // namespace edge::rules
