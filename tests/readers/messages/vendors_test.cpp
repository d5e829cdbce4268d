#include <fmt/core.h>

#include <fstream>

#include "readers/messages/document.h"
#include "tests/readers/messages/device.h"
#include "tests/support/support.h"

namespace edge::readers::messages {
namespace {

std::string zebraHeartbeat(std::string_view data) {
  return fmt::format(R"({{"type":"heartbeat","component":"RG","data":{{{}}}}})", data);
}

TEST_CASE("the published samples of both vendors give their reads and inputs") {
  const auto folder = test::externalData("data/vendor-json");
  if (!folder) return;
  const auto decoded = [&](const char* family, const char* file, int number) {
    std::ifstream in(*folder / file);
    std::string line;
    while (number-- > 0) std::getline(in, line);
    return Device(family).send(line);
  };
  CHECK(decoded("impinj", "impinj-pasted.jsonl", 1) ==
        "E2801191A5030065F26CCBFF @1 -73dBm 919750kHz");
  CHECK(decoded("impinj", "impinj-pasted.jsonl", 2) == "8A450224 @3 -74dBm 866900kHz");
  CHECK(decoded("impinj", "impinj-webhook-constructed.json", 1) ==
        "7EDA9038051002710002C0AE @1 -70dBm 69deg 927250kHz pc=3400 tid=E2801170200014CD9B5A08EC");
  CHECK(decoded("impinj", "gpi-constructed.jsonl", 1) == "input 2 true");
  CHECK(decoded("zebra", "zebra-pasted.jsonl", 1) == "E280699500007003A33462C4 @1 -71dBm x1");
  CHECK(decoded("zebra", "zebra-pasted.jsonl", 2) == "000000000000000000000343 @1");
  CHECK(decoded("zebra", "gpi-constructed.jsonl", 2) == "input 1 true");
}

TEST_CASE("an Impinj read is base64url, and is timed by when it was seen") {
  Device reader("impinj");
  const auto read = [](const char* fields, double queued, double seen) {
    return fmt::format(R"({{"timestamp":"{}","tagInventoryEvent":{{"lastSeenTime":"{}",{}}}}})",
                       unsetClock(queued), unsetClock(seen), fields);
  };
  CHECK(
      reader.send(fmt::format("[{},{}]", read(R"("epc":"-_-_AA==","antennaPort":2)", 9, 7),
                              read(R"("epc":"-_-_AA","tid":"4oA=","peakRssiCdbm":-5425)", 9, 7.5)),
                  3) == "FBFFBF00 @2\nFBFFBF00 @1 -54.25dBm tid=E280");
  CHECK(reader.times() == std::vector{2.5, 3.0});
}

TEST_CASE("a faulty event of a batch costs only itself") {
  Device reader("impinj");
  CHECK(reader.send(R"([{"tagInventoryEvent":{"epc":"*"}}, 7, {"tag_reads":[]},
      {"tagInventoryEvent":{"epcHex":"AAAA","antennaPort":-1}},
      {"gpiTransitionEvent":{"gpi":1,"transition":"sideways"}}, {"diagnosticEvent":{}},
      {"tagInventoryEvent":{"epcHex":"BBBB","antennaPort":4,"peakRssiCdbm":"loud"}}])") ==
        "BBBB @4");
  CHECK(reader.dropped("malformed") == 5);
}

TEST_CASE("an Impinj reader tells of its antennas, its inventory and its place at the broker") {
  Device reader("impinj");
  CHECK(reader.send(R"({"antennaDisconnectedEvent":{"antennaPort":2}})") ==
        "dock:2 down: not connected");
  CHECK(reader.send(R"({"antennaConnectedEvent":{"antennaPort":2}})") == "dock:2 up");
  for (const char* key : {"status", "inventoryStatus"}) {
    const auto status = [&](const char* word) {
      return reader.send(fmt::format(R"({{"inventoryStatusEvent":{{"{}":"{}"}}}})", key, word));
    };
    CHECK(status("idle") == "dock down: no inventory preset is running");
    CHECK(status("armed") == "dock up");
    CHECK(status("running") == "");
  }
  CHECK(reader.send("connection lost", 2, "dock/status", true) ==
        "dock down: it has left the broker");
  CHECK(reader.send("connected", 3, "dock/status") == "dock up");
  reader.send("connection lost", 4);
  CHECK(reader.send(impinjRead(5), 5) == "AAAA @1\ndock up");
}

TEST_CASE("the history that an Impinj stream replays is not taken for fresh reads") {
  Device reader("impinj");
  Decoder& decoder = reader.session().decoder();
  const auto date = [](double second) { return stampOf(Value::ofText(unsetClock(second))); };
  decoder.onStreamStart(date(100));
  CHECK(reader.send(impinjRead(40)) == "");
  CHECK(reader.send(impinjRead(101)) == "AAAA @1");

  decoder.onStreamStart(date(110));
  CHECK(reader.send(impinjRead(101), 10) == "");
  CHECK(reader.send(impinjRead(104), 10) == "AAAA @1");
  CHECK(reader.times()[0] == doctest::Approx(4).epsilon(0.01));
  CHECK(reader.dropped("history") == 2);

  // It has restarted, and so has its clock.
  decoder.onStreamStart(date(20));
  CHECK(reader.send(impinjRead(21), 90) == "AAAA @1");
}

TEST_CASE("readers that share a topic are told apart") {
  Device impinj("impinj", "hostname = 'Dock-1'");
  const std::string tag = R"(","tagInventoryEvent":{"epcHex":"AAAA","antennaPort":1}})";
  CHECK(impinj.send(R"({"hostname":"dock-1)" + tag) == "AAAA @1");
  CHECK(impinj.send(R"({"hostname":"dock-2)" + tag) == "");
  CHECK(impinj.dropped("other_reader") == 1);

  Device zebra("zebra", "mac = '84-24-8d-00-11-22'");
  CHECK(zebra.send(R"([{"data":{"idHex":"aaaa","antenna":1,"MAC":"84:24:8D:00:11:22"}},
                       {"data":{"idHex":"bbbb","antenna":1,"MAC":"84:24:8D:00:11:23"}}])") ==
        "AAAA @1");
}

TEST_CASE("a retained message is no read") {
  for (const char* family : {"impinj", "zebra"}) {
    Device reader(family);
    CHECK(reader.send(R"({"data":{"idHex":"AAAA"},"tagInventoryEvent":{"epcHex":"AAAA"}})", 1, "t",
                      true) == "");
    CHECK(reader.dropped("retained") == 1);
  }
}

TEST_CASE("a Zebra read has its units, and its offset has no colon") {
  Device reader("zebra");
  CHECK(reader.send(R"([
    {"type":"CUSTOM","timestamp":"2025-09-12T01:46:31.000-0600","data":{"idHex":"aabb","antenna":2,
     "peakRssi":-61,"reads":3,"channel":911.75,"phase":-90,"PC":"0800","TID":"e280"}},
    {"type":"CUSTOM","timestamp":"2025-09-12T07:46:31.250+0000","data":{"idHex":"CCDD","antenna":1}},
    {"type":"GPI","timestamp":"2025-09-12T07:46:31.500+0000","data":{"pin":2,"state":"LOW"}},
    {"type":"BLE_DATA","data":{"RSSI":-66}}])") ==
        "AABB @2 -61dBm 270deg 911750kHz x3 pc=0800 tid=E280\nCCDD @1\ninput 2 false");
  CHECK(reader.times() == std::vector{0.5, 0.75, 1.0});
  CHECK(reader.dropped("unmatched") == 1);
}

TEST_CASE("a Zebra heartbeat tells of antennas, inputs, the radio and the data path") {
  Device reader("zebra");
  const auto beat = [&](std::string_view data) { return reader.send(zebraHeartbeat(data)); };
  CHECK(beat(R"("radio_control":{"antennas":{"1":"connected","2":"disconnected"}})") ==
        "dock:2 down: not connected");
  CHECK(beat(R"("system":{"GPI":{"1":"HIGH"}})") == "");
  CHECK(beat(R"("system":{"GPI":{"1":"LOW"}})") == "input 1 false");
  const char* inactive = R"("radio_control":{"radioActivity":"inactive"})";
  CHECK(beat(inactive) == "dock down: its radio is not reading");
  CHECK(beat(R"("reader_gateway":{"interfaceConnectionStatus":
                {"data":[{"connectionStatus":"disconnected"}]}})") ==
        "dock down: its tag data endpoint is disconnected");
  CHECK(reader.send(R"({"type":"PORTAL","data":{"idHex":"AAAA","antenna":1}})", 2) ==
        "AAAA @1\ndock up");
  CHECK(reader.send(zebraHeartbeat(inactive), 3) == "");
}

TEST_CASE("a Zebra reader's count of dropped messages is followed through a restart") {
  Device reader("zebra");
  for (const int count : {100, 100, 130, 5}) {
    reader.send(zebraHeartbeat(fmt::format(
        R"("reader_gateway":{{"dataPathStatistics":[{{"numDataMessagesDropped":{}}}]}})", count)));
  }
  CHECK(reader.dropped("in_reader") == 35);
  reader.send(zebraHeartbeat(R"("reader_gateway":{"numDataMessagesDropped":7})"));
  CHECK(reader.dropped("in_reader") == 37);
}

}  // namespace
}  // namespace edge::readers::messages
