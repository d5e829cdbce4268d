#include "core/random.h"
#include "core/recording/format.h"
#include "core/recording/parse.h"
#include "tests/support/support.h"

namespace edge::recording {
namespace {

constexpr std::array kGoodLines{
    R"({"stream":"read","time":"2026-03-02T08:15:01.250Z","reader":"dock","antenna":1,"epc":"3074257BF7194E4000001A85"})",
    R"({"stream":"read","time":"2026-03-02T08:15:01.250001Z","reader":"dock","antenna":1,"epc":"E2801160","rssi":-54.55,"phase":229.2,"frequency":865700,"count":3,"pc":4096,"tid":"E28011602000"})",
    R"({"stream":"input","time":"2026-03-02T08:15:01.300Z","reader":"dock","port":1,"state":true})",
    R"({"stream":"reading","time":"2026-03-02T08:15:01.300Z","sensor":"probe","value":4.5})",
    R"({"stream":"health","time":"2026-03-02T08:15:01.300Z","source":"dock","state":"up","reason":null})",
    R"({"stream":"clock","time":"2026-03-02T08:15:01.300Z","event":"step","step":-3600.0})",
    R"({"stream":"table","time":"2026-03-02T08:15:02.000Z","name":"manifest","op":"replace","where":{"door":"1"},"rows":[{"door":"1","n":2}]})",
    R"({"stream":"sighting","time":"2026-03-02T08:15:03.000Z","start":"2026-03-02T08:15:01.000Z","end":"2026-03-02T08:15:02.000Z","epc":"3074257BF7194E4000001A85","portal":"door","uncertain":true})",
};

std::string reformatted(std::string_view text) {
  static const Catalog catalog;
  ReaderNames readers;
  const Line line = parseLine(text, catalog, readers);
  if (const auto* read = std::get_if<Read>(&line)) return formatRead(*read, readers);
  return formatObservation(std::get<Observation>(line), readers, catalog);
}

std::string faultOfRead(const std::string& members) {
  return test::errorOf([&] {
    reformatted(R"({"stream":"read","time":"2026-03-02T08:15:01Z","reader":"dock",)" + members +
                "}");
  });
}

TEST_CASE("each kind of line is written as it was read") {
  for (const char* line : kGoodLines) CHECK(reformatted(line) == line);
}

TEST_CASE("spacing, order, case, offsets and unknown fields do not matter") {
  CHECK(reformatted(
            R"( { "EPC": "3074257bf7194e4000001a85", "note": [{}], "antenna": 1.0, "rssi": null,
      "reader": "dock", "time": "2026-03-02T09:15:01.25+01:00", "stream": "READ" } )") ==
        kGoodLines[0]);
}

TEST_CASE("a bad line names its cause") {
  CHECK(faultOfRead(R"("antenna":1)") == "'epc' is missing");
  CHECK(faultOfRead(R"("epc":"3074")") == "'antenna' is missing");
  CHECK(faultOfRead(R"("epc":"3074","antenna":-1)") == "antenna: -1 is out of range");
  CHECK(faultOfRead(R"("epc":"3074","antenna":1,"rssi":-5450)") == "rssi: -5450 is out of range");
  CHECK(faultOfRead(R"("epc":"3074","antenna":"1")") ==
        "antenna: expected INTEGER, not the text '1'");
  CHECK(faultOfRead(R"("epc":)").starts_with("not JSON at character"));
  CHECK(faultOfRead(R"("a":)" + std::string(100000, '[')) == "nested more than 32 deep");
  CHECK(test::errorOf([] { reformatted("[]"); }) == "not a JSON object");
  CHECK(test::errorOf([] { reformatted(R"({"stream":"raed","time":"2026-03-02T08:15:01Z"})"); }) ==
        "unknown stream 'raed'; did you mean 'read'?");
}

TEST_CASE("a damaged line is refused, or else means what it is written back as") {
  Random random(3);
  int accepted = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string line = kGoodLines.at(random.below(kGoodLines.size()));
    const char replacement = line[random.below(line.size())];
    line[random.below(line.size())] = replacement;
    std::string once;
    if (test::errorOf([&] { once = reformatted(line); }) != "no error") continue;
    ++accepted;
    CHECK(reformatted(once) == once);
  }
  CHECK(accepted > 100);
}

}  // namespace
}  // namespace edge::recording
