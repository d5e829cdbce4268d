#include <fmt/core.h>

#include "core/log.h"
#include "core/random.h"
#include "readers/messages/document.h"
#include "tests/readers/messages/device.h"
#include "tests/support/support.h"

namespace edge::readers::messages {
namespace {

TEST_CASE("heartbeats carry progress through an empty field, and a stall holds it") {
  Device reader("impinj", "", {.timeout = 30s});
  reader.send(impinjRead(1), 1);
  for (int second = 2; second <= 10; ++second) reader.send("[]", second);
  CHECK(reader.progress() == doctest::Approx(9.95));
  CHECK(reader.wait(39) == "");
  CHECK(reader.wait(40) == "dock down: silent for 30s");
  CHECK(reader.progress() == doctest::Approx(9.95));

  // What was held up arrives in one rush, heartbeats and all.
  CHECK(reader.send("[]", 50) == "dock up");
  reader.send(impinjRead(12), 50.01);
  CHECK(reader.times()[0] == doctest::Approx(12).epsilon(0.01));
  reader.send("[]", 50.02);
  CHECK(reader.progress() < 12);
  reader.send("[]", 51);
  CHECK(reader.progress() > 50);
}

TEST_CASE("slow heartbeats are learnt") {
  Device reader("zebra", "", {.timeout = 3min});
  for (int second = 60; second <= 240; second += 60) {
    reader.send(fmt::format(R"({{"type":"heartbeat","timestamp":"{}"}})", unsetClock(second)),
                second);
  }
  CHECK(reader.progress() == doctest::Approx(239.95));
}

TEST_CASE("without heartbeats a long silence is an empty field, but only while the link is up") {
  Device reader("impinj");
  reader.send(impinjRead(1), 1);
  reader.wait(5.9);
  CHECK(reader.progress() < 1);
  CHECK(reader.wait(500) == "");
  CHECK(reader.progress() == 495);
  reader.session().onLinkDown(test::at(501), "no broker");
  CHECK(reader.wait(600) == "dock down: no broker");
  CHECK(reader.progress() == 495);
}

TEST_CASE("events that a reader lost are counted, and their span is an outage") {
  Device reader("impinj");
  reader.send(impinjRead(1), 1);
  const std::string overflow = R"({"overflowEvent":{"eventsPurged":250}})";
  CHECK(reader.send(fmt::format("[{},{}]", overflow, impinjRead(50)), 60) ==
        "AAAA @1\ndock down: it lost 250 events that it could not deliver\ndock up");
  CHECK(reader.times()[1] == 1);
  CHECK(reader.times()[2] == 60);
  CHECK(reader.dropped("in_reader") == 250);
}

TEST_CASE("JSON past a limit is refused, and bytes that are not UTF-8 stay text") {
  const auto refusal = [](const std::string& text) {
    return test::errorOf([&] { parseDocument(text); });
  };
  CHECK(refusal(std::string(32, '[') + std::string(32, ']')) == "no error");
  CHECK(refusal(std::string(100'000, '[')) == "nested more than 32 deep");
  CHECK(refusal(std::string(kMostBytes + 1, ' ')) == "more than 4194304 bytes");
  std::string wide = "{";
  for (int i = 0; i <= 1024; ++i) wide += R"("a":0,)";
  CHECK(refusal(wide) == "an object has more than 1024 keys");
  std::string numerous = "[";
  for (std::size_t i = 0; i <= kMostValues; ++i) numerous += "0,";
  CHECK(refusal(numerous) == "more than 500000 values");
  CHECK(refusal("{\"a\":\n\x01").starts_with("not JSON at character 7"));
  CHECK(parseDocument("\xEF\xBB\xBF\"Tor S\xFC"
                      "d\"")
            .text() == "Tor S\uFFFDd");
  CHECK(parseDocument("18446744073709551615").text() == "18446744073709551615");
}

/// Swaps values for odd ones more often than it breaks the syntax, to get past the parser.
std::string mutatedJson(std::string text, Random& random) {
  static const std::vector<std::string> odd{"null",
                                            "-1",
                                            "1e308",
                                            "-1e308",
                                            "0.5",
                                            "65536",
                                            "[]",
                                            "{}",
                                            "[[1],{}]",
                                            "true",
                                            R"("")",
                                            R"("nan")",
                                            "\"\xFF\\u0000\"",
                                            "9223372036854775807",
                                            R"("9999-12-31T23:59:59Z")",
                                            R"("0000-01-01T00:00:00Z")",
                                            R"("1970-01-01T00:00:00Z")",
                                            R"("infinite-future")"};
  for (std::size_t edits = 1 + random.below(3); edits > 0; --edits) {
    const std::size_t colon = text.find("\":", random.below(text.size()));
    if (random.below(5) == 0 || colon == std::string::npos) {
      text[random.below(text.size())] = static_cast<char>(random.below(256));
    } else {
      text.insert(colon + 2, odd[random.below(odd.size())] + R"(,"was":)");
    }
  }
  return text;
}

TEST_CASE("no mutated message upsets a decoder, or puts an event in the future") {
  const std::string stamp = R"("timestamp":"2025-05-17T16:03:13.9Z",)";
  const std::vector<std::pair<const char*, std::string>> seeds{
      {"impinj", "[{" + stamp +
                     R"("tagInventoryEvent":{"epc":"ikUCJA==","antennaPort":3,"pc":"NAA=",
         "peakRssiCdbm":-7400,"frequency":866900,"phaseAngle":3,"lastSeenTime":"2025-05-17T16:03:13Z"}},
         {"overflowEvent":{"eventsPurged":2}},{)" +
                     stamp + R"("gpiTransitionEvent":{"gpi":2,"transition":"low-to-high"}}])"},
      {"zebra", "[{" + stamp +
                    R"("data":{"idHex":"aabb","antenna":2,"peakRssi":-61,"channel":911.75,
         "phase":-90,"reads":1}},{)" +
                    stamp + R"("type":"heartbeat","data":{"radio_control":{"antennas":
         {"1":"connected"}},"reader_gateway":{"numDataMessagesDropped":1},"system":{"GPI":{"1":"LOW"}}}}])"},
      {"json",
       R"({"at":1747497793,"day":"17.05.2025","tags":[{"id":"qrs=","n":1,"rssi":-540}],"on":1})"}};
  const std::string maps = R"(map = [
    { stream = "read", each = "/tags", fields = { epc = { pointer = "/id", format = "base64" }, antenna = "/n", rssi = { pointer = "/rssi", scale = 0.1 }, time = { pointer = "../at", format = "unix_s" } } },
    { stream = "reading", fields = { sensor = "/day", value = "/on", time = { pointer = "/day", format = "%d.%m.%Y" } } },
    { stream = "input", fields = { port = "/tags/0/n", state = "/on" } },
    { stream = "other", fields = { all = "", text = { pointer = "/at", format = "text" } } }])";

  log::setLevel(log::Level::kError);
  for (const auto& [family, seed] : seeds) {
    Random random(5);
    Device reader(family, maps);
    int fruitful = 0;
    for (int second = 1; second <= 1000; ++second) {
      const std::string text = mutatedJson(seed, random);
      if (reader.send(text, second).starts_with("refused")) continue;
      CAPTURE(text);
      fruitful += reader.times().empty() ? 0 : 1;
      for (const double time : reader.times()) REQUIRE((time <= second && time > second - 1e5));
      REQUIRE(reader.progress() <= second);
    }
    CHECK(fruitful > 400);
  }
  log::setLevel(log::Level::kInfo);
}

}  // namespace
}  // namespace edge::readers::messages
