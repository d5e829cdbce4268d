#include <array>

#include "core/json_parser.h"
#include "readers/json/pointer.h"
#include "readers/lines/line_format.h"
#include "tests/support/damage.h"
#include "tests/support/support.h"

namespace edge::readers {
namespace {

TEST_CASE("a damaged line format is refused, or gives a part of the line for each field") {
  constexpr std::array<std::string_view, 8> kScraps{"", "{", "}", "{{", "{}", ":", ",", ":number"};
  const std::string line = "Tag: E200, 2,-54.5kg";
  Random random(5);
  int matches = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string text = test::damaged("Tag:{epc},{},{kg:number}kg", kScraps, random);
    CAPTURE(text);
    lines::LineFormat format;
    if (test::errorOf([&] { format = lines::LineFormat::parse(text); }) != "no error") continue;
    const auto values = format.match(line);
    if (!values) continue;
    ++matches;
    CHECK(values->size() == format.fields().size());
    for (const std::string_view value : *values) CHECK(line.find(value) != std::string::npos);
  }
  CHECK(matches > 20);
}

TEST_CASE("a damaged JSON pointer is refused, or stays within the message") {
  constexpr std::array<std::string_view, 9> kScraps{"",   "/", "../", "..",        "~",
                                                    "~1", "0", "-1",  "4294967296"};
  const Value message = parseJson(R"({"a": [{"b/c": 7}, [7]], "": 7})");
  const json::Scope outer{message};
  const json::Scope inner{message, {}, &outer};
  Random random(5);
  int found = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string text = test::damaged("../a/0/b~1c", kScraps, random);
    CAPTURE(text);
    Value value;
    test::errorOf([&] { value = json::Pointer(text, 1).find(inner); });
    if (value.kind() != Kind::kInteger) continue;
    ++found;
    CHECK(value.integer() == 7);
  }
  CHECK(found > 20);
}

}  // namespace
}  // namespace edge::readers
