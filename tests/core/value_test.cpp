#include "core/value.h"

#include <nlohmann/json.hpp>

#include "core/convert.h"
#include "core/value_json.h"
#include "tests/support/support.h"

namespace edge {
namespace {

TEST_CASE("text of every length survives copying, and equal text hashes alike") {
  std::string text;
  for (int length = 0; length < 40; ++length) {
    Value copy;
    {
      const Value original = Value::ofText(text);
      copy = original;
    }
    CHECK(copy.text() == text);
    CHECK(copy == Value::ofText(text));
    CHECK(copy.hash() == Value::ofText(text).hash());
    text += length % 2 == 0 ? '\xE9' : '\0';
    CHECK(copy != Value::ofText(text));
  }
}

TEST_CASE("values are the same only within a kind") {
  CHECK(Value() == Value());
  CHECK(Value::ofInteger(0) != Value());
  CHECK(Value::ofInteger(1) != Value::ofReal(1));
  CHECK(Value::ofReal(0.0) == Value::ofReal(-0.0));
  CHECK(Value::ofReal(0.0).hash() == Value::ofReal(-0.0).hash());
  CHECK(Value::ofList({Value::ofInteger(1)}) == Value::ofList({Value::ofInteger(1)}));
  CHECK(Value::ofList({Value::ofInteger(1)}) != Value::ofList({Value::ofInteger(2)}));
}

TEST_CASE("JSON comes back as it went in") {
  const std::string text = R"({"b":[1,2.5,null,true],"a":{"text":"\"quoted\"\n"}})";
  CHECK(dumpJson(toJson(fromJson(Json::parse(text)), {})) == text);
}

TEST_CASE("bytes that are not UTF-8 still give valid JSON") {
  CHECK(dumpJson(toJson(Value::ofText("a\xFF"), {})) == "\"a\xEF\xBF\xBD\"");
}

TEST_CASE("a value is converted only when nothing is lost") {
  CHECK(convert(Value::ofReal(3), {Kind::kInteger}) == Value::ofInteger(3));
  CHECK(convert(Value::ofInteger(3), {Kind::kDuration}) == Value::ofDuration(3s));
  CHECK(convert(Value::ofText("2026-03-02T08:00:00Z"), {Kind::kTime}) ==
        Value::ofTime(test::at(0)));
  CHECK(test::errorOf([] { convert(Value::ofReal(3.5), {Kind::kInteger}); }) ==
        "expected INTEGER, not REAL");
  CHECK(test::errorOf([] { convert(Value::ofText("x"), {Kind::kList, Kind::kEpc}); }) ==
        "expected LIST OF EPC, not the text 'x'");
}

}  // namespace
}  // namespace edge
