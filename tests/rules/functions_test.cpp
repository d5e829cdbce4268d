#include "tests/rules/rig.h"

namespace edge::rules {
namespace {

TEST_CASE("text functions") {
  checkValues({{"LOWER('AbÉ')", "abÉ"},
               {"UPPER('aBé')", "ABé"},
               {"'<' || TRIM(' \t a b ') || '>'", "<a b>"},
               {"LENGTH('héllo')", "5"},
               {"LENGTH('')", "0"},
               {"SUBSTRING('héllo', 2)", "éllo"},
               {"SUBSTRING('héllo', 2, 2)", "él"},
               {"SUBSTRING('abc', 3, 9223372036854775807)", "c"},
               {"SUBSTRING('abc', 9)", ""},
               {"POSITION('l', 'héllo')", "3"},
               {"POSITION('z', 'héllo')", "0"},
               {"STARTS_WITH('door-1', 'door')", "true"},
               {"STARTS_WITH('do', 'door')", "false"},
               {"ENDS_WITH('door-1', '-1')", "true"},
               {"ENDS_WITH('door-1', 'door')", "false"},
               {"REPLACE('a-b-c', '-', '--')", "a--b--c"},
               {"REPLACE('abc', '', 'x')", "abc"},
               {"SPLIT('a::b::', '::')", "[a,b,]"}});
}

TEST_CASE("maths functions") {
  checkValues({{"ABS(-2)", "2"},
               {"ABS(-2.5)", "2.5"},
               {"ABS(1 SEC - 3 SEC)", "2s"},
               {"LEAST(3, 1, 2)", "1"},
               {"GREATEST(3, 1.5)", "3.0"},
               {"GREATEST('a', 'b')", "b"},
               {"LEAST(time, time - 1 SEC)", "@-1"},
               {"FLOOR(-1.5)", "-2"},
               {"CEIL(-1.5)", "-1"},
               {"FLOOR(9007199254740993)", "9007199254740993"},
               {"ROUND(2.5)", "3"},
               {"ROUND(-2.5)", "-3"},
               {"ROUND(2.345, 1)", "2.3"},
               {"ROUND(1250, -2)", "1300.0"},
               {"SQRT(9)", "3.0"},
               {"EXP(1)", "2.718282"},
               {"LN(EXP(2))", "2.0"},
               {"LOG10(1000)", "3.0"},
               {"POWER(2, 10)", "1024.0"}});
}

TEST_CASE("time functions") {
  checkValues(
      {{"NOW()", "@0"},
       {"TIME_OF_DAY(time + 90 SEC)", "28890s"},
       {"TIME_OF_DAY(end) BETWEEN '06:00' AND '22:00'", "true"},
       {"HOUR(time)", "8"},
       {"MINUTE(time + 119 SEC)", "1"},
       {"WEEKDAY(time)", "1"},
       {"WEEKDAY(time - 1 DAY)", "7"},
       {"DATE(time)", "2026-03-02"},
       {"DATE('1969-12-31T23:59:59Z') || ' ' || HOUR('1969-12-31T23:59:59Z')", "1969-12-31 23"},
       {"SECONDS(1.5 MIN)", "90.0"}});
  CHECK(rowsOf("SELECT NOW(), a.time FROM SEQ(a, NOT b) WITHIN 2 SEC", "1 a") == "3: @3 @1");
}

TEST_CASE("time functions follow the site's time zone and its summer time") {
  const auto berlin = Calendar::inZone("Europe/Berlin");
  REQUIRE(berlin);
  checkValues({{"HOUR(time)", "9"},
               {"HOUR('2026-07-01T08:00:00Z')", "10"},
               {"TIME_OF_DAY('2026-03-29T01:00:00Z')", "10800s"},
               {"DATE('2026-03-01T23:30:00Z')", "2026-03-02"},
               {"WEEKDAY('2026-03-01T23:30:00Z')", "1"}},
              *berlin);
}

TEST_CASE("list functions") {
  checkValues({{"LENGTH([7, 8, 9])", "3"},
               {"LIST_ITEM([7, 8, 9], 1)", "7"},
               {"LIST_ITEM([7, 8, 9], -1)", "9"},
               {"LIST_ITEM([7, 8, 9], 0)", "NULL"},
               {"LIST_ITEM([7, 8, 9], 4)", "NULL"},
               {"LIST_ITEM([7, 8, 9], -4)", "NULL"},
               {"LIST_EXCEPT([3, 1, 3, 2], [2])", "[3,1]"},
               {"LIST_EXCEPT([1, 2], [2.0])", "[1.0]"},
               {"LIST_INTERSECT([3, 1, 3, 2], [2, 3])", "[3,2]"},
               {"LIST_UNION([3, 1, 3], [2, 1])", "[3,1,2]"},
               {"LIST_DISTINCT(['b', 'a', 'b'])", "[b,a]"},
               {"LIST_SORT([3, 1, 2, 1])", "[1,1,2,3]"},
               {"LIST_JOIN([1, 2], ' and ')", "1 and 2"},
               {"LIST_JOIN([], '-')", ""},
               {"LIST_MATCHING(['3074257BF7194E4000001A85', 'E2801160'], 'E280')", "[E2801160]"}});
}

TEST_CASE("EPC functions") {
  const auto of = [](const std::string& expression, const std::string& epc) {
    return rowsOf("SELECT " + expression + " FROM pass", "1 pass portal=p epc=" + epc).substr(3);
  };
  const char* item = "3074257BF7194E4000001A85";
  CHECK(of("EPC_SCHEME(epc), GTIN(epc), SERIAL(epc), COMPANY_PREFIX(epc), EPC_FILTER(epc)", item) ==
        "sgtin 80614141123458 6789 0614141 3");
  CHECK(of("EPC_HEX(epc)", item) == std::string(item));
  CHECK(of("EPC_URI(epc)", item) == "urn:epc:id:sgtin:0614141.812345.6789");
  CHECK(of("EPC_TAG_URI(epc)", item) == "urn:epc:tag:sgtin-96:3.0614141.812345.6789");
  CHECK(of("EPC_DIGITAL_LINK(epc)", item) == "https://id.gs1.org/01/80614141123458/21/6789");
  CHECK(of("EPC_ELEMENT_STRING(epc)", item) == "(01)80614141123458(21)6789");
  CHECK(of("GTIN(epc), EPC_DATA(epc, '17'), EPC_DATA(epc, '10'), EPC_AFI(epc)",
           "FB342CDE795211411234538566CB0AFC4") == "79521141123453 220630 NULL NULL");
  CHECK(of("EPC_SCHEME(epc), EPC_AFI(epc)", "urn:epc:raw:16.xA1.x1234") == "raw 161");
  CHECK(of("EPC_CLASS(epc)", item) == "urn:epc:idpat:sgtin:0614141.812345.*");
  CHECK(of("EPC_MATCHES(epc, 'urn:epc:idpat:sgtin:0614141.*.*'), EPC_MATCHES(epc, '3074'), "
           "EPC_MATCHES(epc, 'urn:epc:idpat:sscc:*.*')",
           item) == "true true false");
  CHECK(of("EPC_SCHEME(epc), GTIN(epc), EPC_HEX(epc), EPC_FILTER(epc)",
           "urn:epc:id:sscc:0614141.1234567890") == "sscc NULL NULL NULL");
  CHECK(of("EPC_SCHEME(epc), SERIAL(epc), COMPANY_PREFIX(epc), EPC_CLASS(epc)", "E2801160") ==
        "raw NULL NULL NULL");
}

}  // namespace
}  // namespace edge::rules
