#include <algorithm>

#include "tests/readers/llrp/conversation.h"

namespace edge::readers::llrp {
namespace {

using HealthLines = std::vector<std::string>;

bool roSpecHas(const Conversation& talk, const std::string& part) {
  return talk.lastSent(20).find(part) != std::string::npos;
}

std::ptrdiff_t timesSent(const Conversation& talk, int type) {
  return std::ranges::count(talk.typesSent(), type);
}

std::string impinjField(int subtype, const std::string& body) {
  return tlv(1023, "0000651A" + hexNumber(subtype, 4) + body);
}

TEST_CASE("the client waits for the greeting, and then sets the reader reading") {
  Conversation talk;
  talk.runUntil(1);
  CHECK(talk.sent.empty());
  talk.connect();
  CHECK(talk.typesSent() == std::vector{1, 1023, 3, 3, 3, 3, 2, 2, 41, 21, 20, 64, 24, 22});
  CHECK(talk.reader.isReading());
  CHECK(talk.health == HealthLines{"dock up"});
  CHECK(talk.session->describe().at(0).value == "Impinj 2001002");
}

TEST_CASE("what an earlier client left in the reader is cleared") {
  Conversation talk;
  talk.connect();
  CHECK(talk.sent[2].body == "80");
  SUBCASE("by the reset") {}
  SUBCASE("or by deleting, when the reset is refused") { talk.answer(3, 13, statusOf(100)); }
  talk.reconnect();
  CHECK(talk.health == HealthLines{"dock up", "dock down: closed", "dock up"});
}

TEST_CASE("the ROSpec never stops the radio, and says what to report and when") {
  Conversation talk;
  talk.connect();
  CHECK(roSpecHas(talk, tlv(182, "00 00000000")));
  CHECK(roSpecHas(talk, tlv(184, "00 00000000")));
  const std::string impinj = impinjField(50, impinjField(52, "0001") + impinjField(53, "0001"));
  CHECK(roSpecHas(talk, tlv(237, "02 0001" + tlv(238, "1F80" + tlv(348, "40")) + impinj)));
}

TEST_CASE("by default tags answer again and again, and the session can be set") {
  const auto inventory_has = [](const char* settings, const std::string& parameters) {
    Conversation talk(settings);
    talk.connect();
    return roSpecHas(talk, tlv(330, "00" + parameters));
  };
  CHECK(inventory_has("", tlv(336, "40 0020 00000000") + impinjField(23, "0002")));
  CHECK(inventory_has("extensions = false", tlv(336, "00 0020 00000000")));
  CHECK(inventory_has("session = 2\npopulation = 256", tlv(336, "80 0100 00000000")));
  CHECK(
      inventory_has("mode = 2\nsession = 0", tlv(335, "0002 0000") + tlv(336, "000020 00000000")));
}

TEST_CASE("power and the hop table are the reader's own indexes, and power is rounded down") {
  Conversation talk("antennas = [2, 4]\npower_dbm = { 2 = 29.9, 4 = 30 }");
  talk.answer(1, 11, capabilitiesOf(161));
  talk.connect();
  CHECK(roSpecHas(talk, "0002" + tlv(224, "0003 0001 0007")));
  CHECK(roSpecHas(talk, "0004" + tlv(224, "0003 0001 0009")));
  CHECK(roSpecHas(talk, "000200020004" + tlv(184, "00 00000000")));
}

TEST_CASE("the transmitter is left alone unless the site sets it") {
  Conversation talk("power_dbm = { 3 = 20 }");
  talk.answer(1, 11, capabilitiesOf(161));
  talk.connect();
  CHECK(roSpecHas(talk, "0003" + tlv(224, "0003 0001 0007")));
  CHECK(roSpecHas(talk, tlv(222, "0004" + tlv(330, "00" + tlv(336, "00 0020 00000000")))));
}

TEST_CASE("a reader on fixed frequencies takes a channel") {
  Conversation talk("channel = 2");
  const std::string fixed = tlv(146, "00" + tlv(148, "0002 000D35A4 000D37FC"));
  talk.answer(1, 11, statusOf(0) + tlv(143, "0114 0002" + tlv(144, tlv(145, "0001 0BB8") + fixed)));
  talk.connect();
  CHECK(roSpecHas(talk, tlv(224, "0000 0002 0001")));
  talk.feed(frame(61, tagWith("87 0002")));
  CHECK(talk.reads.at(0).frequency_khz == 866'300);
}

TEST_CASE("a setting that the reader lacks is named, with what it has") {
  const auto complaint = [](const char* settings) {
    Conversation talk(settings);
    talk.answer(1, 11, capabilitiesOf(161));
    talk.connect();
    CHECK(timesSent(talk, 20) == 0);
    return talk.health.at(0);
  };
  CHECK(complaint("mode = 5") == "dock down: mode = 5 is not among this reader's modes: 0, 2");
  CHECK(complaint("antennas = [1, 5]") == "dock down: there is no antenna 5; this reader has 4");
  CHECK(complaint("power_dbm = 31.5") ==
        "dock down: power_dbm = 31.5 is outside this reader's range of 20 to 30 dBm");
  CHECK(complaint("channel = 1").find("this reader hops") != std::string::npos);
}

TEST_CASE("Impinj's extensions are asked only of Impinj") {
  Conversation talk;
  talk.answer(1, 11, capabilitiesOf(161));
  talk.connect();
  CHECK(timesSent(talk, 1023) == 0);
  CHECK_FALSE(roSpecHas(talk, "0000651A"));
}

TEST_CASE("an error message can answer any request") {
  Conversation talk;
  for (const int type : {1023, 2, 3, 21, 41}) talk.answer(type, 100, statusOf(109));
  talk.connect();
  CHECK(talk.health == HealthLines{"dock up"});
  CHECK_FALSE(roSpecHas(talk, "0000651A"));
}

TEST_CASE("old firmware that refuses Impinj's fields gets a plain ROSpec") {
  Conversation talk;
  talk.script = [&](const SentMessage& request) -> std::optional<std::string> {
    if (request.type != 20 || !roSpecHas(talk, "0000651A")) return std::nullopt;
    return frame(30, statusOf(100), request.id);
  };
  talk.connect();
  CHECK(talk.reader.isReading());
  CHECK(talk.health == HealthLines{"dock up"});
}

TEST_CASE("a refused ROSpec shows the reader's own words, and is tried again") {
  Conversation talk("extensions = false");
  talk.answer(20, 30, tlv(287, "0064 0003 6E6F0A" + tlv(289, "00E0 00C8")));
  talk.connect();
  talk.runUntil(5);
  CHECK(talk.health == HealthLines{"dock down: the reader refused to add the ROSpec: 'no\\x0A' "
                                   "(status 100 in parameter 224)"});
  CHECK(talk.progress() < 0);
  talk.script = nullptr;
  talk.runUntil(11);
  CHECK(talk.health.back() == "dock up");
}

TEST_CASE("ids are unique, and a stray answer moves nothing on") {
  Conversation talk;
  talk.script = [](const SentMessage& request) -> std::optional<std::string> {
    if (request.type != 20) return std::nullopt;
    return frame(31, statusOf(0), 0) + frame(30, statusOf(0), request.id - 1);
  };
  talk.connect();
  CHECK(talk.sent.back().type == 20);
  for (std::size_t i = 0; i < talk.sent.size(); ++i) CHECK(talk.sent[i].id == i + 1);
}

TEST_CASE("a peer that answers with an id of 0, and no capabilities, is set up at once") {
  Conversation talk;
  talk.script = [](const SentMessage& request) {
    return request.type == 64 ? "" : frame(request.type + 10, statusOf(0), 0);
  };
  talk.connect();
  CHECK(talk.health == HealthLines{"dock up"});
}

TEST_CASE("a peer that answers nothing is still asked everything, and its reads arrive") {
  Conversation talk;
  talk.feed(eventAt(0, tlv(256, "0000")) + frame(61, tagWith()));
  CHECK(talk.reads.size() == 1);
  CHECK(talk.health == HealthLines{"dock up"});
  talk.runUntil(2.1);
  CHECK(timesSent(talk, 22) == 1);
}

TEST_CASE("capabilities that come late still set the power") {
  Conversation talk("power_dbm = 20");
  talk.script = [](const SentMessage& request) {
    return request.type == 1 ? std::optional<std::string>("") : std::nullopt;
  };
  talk.connect();
  talk.runUntil(3);
  talk.feed(frame(11, capabilitiesOf(161), 1));
  CHECK(roSpecHas(talk, tlv(224, "0003 0001 0007")));
  CHECK(talk.reader.isReading());
}

TEST_CASE("a ROSpec that ends by itself is started again") {
  Conversation talk;
  talk.connect();
  const std::string ended = eventAt(0, tlv(249, "01 00000001 00000000"));
  talk.feed(ended);
  talk.runUntil(1);
  CHECK(timesSent(talk, 22) == 1);
  talk.feed(eventAt(1, tlv(249, "00 00000001 00000000")) + ended);
  talk.runUntil(2);
  CHECK(timesSent(talk, 22) == 2);
}

TEST_CASE("closing switches the radio off") {
  Conversation talk;
  talk.connect();
  talk.session->close();
  talk.feed("");
  CHECK(talk.session->failure());
  talk.reader.onConnected(talk.now);
  CHECK_FALSE(talk.reader.isReading());
}

}  // namespace
}  // namespace edge::readers::llrp
