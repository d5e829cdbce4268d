#include <fmt/core.h>

#include "tests/readers/messages/device.h"
#include "tests/support/support.h"

namespace edge::readers::messages {
namespace {

Device mapped(const std::string& lines) {
  return Device("json", "url = 'mqtt://127.0.0.1'\n[[dock.map]]\n" + lines);
}

TEST_CASE("a mapping makes a read of each item, with values from around it") {
  Device reader = mapped(R"(
    stream = "read"
    each = ["/antennas", "/tags"]
    fields.epc = "/id"
    fields.antenna = { key = 1 }
    fields.rssi = { pointer = "/a~1b/0", scale = 0.01 }
    fields.frequency = { pointer = "../../mhz", scale = 1000 }
    fields.count = { pointer = "/n", default = 1 }
    fields.time = { pointer = "/at", format = "unix_ms" })");
  CHECK(reader.send(R"({"mhz":"866.9","antennas":{
      "2":{"tags":[{"id":"aabb","a/b":[-5425],"at":1000},{"id":"no tag"},{}]},
      "3":{"tags":[{"id":"urn:epc:tag:sgtin-96:3.0614141.812345.6789","n":4,"at":1500}]}}})") ==
        "AABB @2 -54.25dBm 866900kHz x1\n3074257BF7194E4000001A85 @3 866900kHz x4");
  CHECK(reader.times() == std::vector{0.5, 1.0});
  CHECK(reader.dropped("malformed") == 2);

  const std::string tags = R"(","antennas":{"1":{"tags":[{"id":"AAAA"}]}}})";
  CHECK(reader.send(R"({"mhz":"900.)" + std::string(1000, '0') + tags) == "AAAA @1 900000kHz x1");
  CHECK(reader.send(R"({"mhz":"900.)" + std::string(2000, '0') + tags) == "");
}

TEST_CASE("a list of objects is a batch, and a list of values is one message") {
  Device reader = mapped("stream = 'read'\nfields = { epc = '/0', antenna = '/1' }");
  CHECK(reader.send(R"(["AAAA", 2])") == "AAAA @2");
  CHECK(reader.send(R"([["AAAA", 2], ["BBBB", 3]])") == "AAAA @2\nBBBB @3");
}

TEST_CASE("several mappings share a source, chosen by topic and content") {
  Device hub = mapped(R"(
    stream = "reading"
    topic = "rooms/+/climate"
    optional = true
    fields = { sensor = { topic_level = 2 }, value = { pointer = "/t", scale = 0.1 } }
    [[dock.map]]
    stream = "reading"
    topic = "bare/#"
    fields = { sensor = { topic_level = -1 }, value = "" }
    [[dock.map]]
    stream = "input"
    when = { "/kind" = ["beam", "button"], "/version" = 2 }
    fields = { port = 3, state = "/state" })");
  CHECK(hub.send(R"({"t":23})", 1, "rooms/cold/climate") == "cold=2.3");
  CHECK(hub.send("21.5", 1, "bare/a/b") == "b=21.5");
  const char* beam = R"({"kind":"beam","version":2.0,"state":"ON"})";
  CHECK(hub.send(beam) == "input 3 true");
  CHECK(hub.send(beam) == "");
  CHECK(hub.send(R"({"kind":"button","version":2,"state":0})") == "input 3 false");

  CHECK(hub.send(R"({"battery":90})", 1, "rooms/cold/climate") == "");
  CHECK(hub.send(R"({"t":23})", 1, "rooms/cold/climate/old") == "");
  CHECK(hub.send("21.5", 1, "bare/a", true) == "");
  CHECK(hub.dropped("unmatched") == 2);
  CHECK(hub.dropped("retained") == 1);
  CHECK(hub.dropped("malformed") == 0);
}

TEST_CASE("each topic has its own clock, and a logger's upload keeps its spacing") {
  Device hub = mapped(R"(
    stream = "reading"
    fields.sensor = { topic_level = 1 }
    fields.value = "/v"
    fields.time = { pointer = "/at", format = "unix_s" })");
  hub.send(R"({"v":1,"at":5000})", 1, "fast");
  hub.send(R"({"v":1,"at":4970})", 2, "slow");
  CHECK(hub.times() == std::vector{2.0});
  hub.send(R"([{"v":1,"at":5600},{"v":2,"at":6200},{"v":3,"at":6800}])", 1801, "fast");
  CHECK(hub.times() == std::vector{601.0, 1201.0, 1801.0});
}

TEST_CASE("a declared stream gets its fields by name") {
  Device wms = mapped(R"(
    stream = "truck"
    fields.door = { constant = "door-1" }
    fields.shipment = { pointer = "/no", format = "text" }
    fields.epcs = "/tags"
    fields.due = { pointer = "/due", format = "%d.%m.%Y %H:%M", time_zone = "Europe/Berlin" })");
  CHECK(
      wms.send(R"({"no":4711,"tags":["AAAA"],"due":"02.03.2026 09:30"})") ==
      R"(truck{"door":"door-1","due":"2026-03-02T08:30:00.000Z","epcs":["AAAA"],"shipment":"4711"})");
  CHECK(wms.send(R"({"something":"else"})") == "");
  CHECK(wms.send(R"({"no":1,"due":"soon"})") == "");
  CHECK(wms.dropped("malformed") == 2);
}

TEST_CASE("a mistake in a mapping is named before any message comes") {
  Catalog catalog;
  catalog.add({"truck", {{"door", {Kind::kText}, true}, {"weight", {Kind::kReal}}}});
  catalog.add({"a_rule", {}, true});
  const auto check = [&](const char* stream, const char* fields, const char* wanted) {
    const std::string error = test::errorOf([&] {
      mapped(fmt::format("stream = '{}'\nfields = {{ {} }}", stream, fields))
          .session()
          .decoder()
          .checkStreams(catalog);
    });
    CAPTURE(error);
    CHECK(error.find(wanted) != std::string::npos);
  };
  check("TRUCK", "Door = '/d', weight = 3", "no error");
  check("truk", "door = '/d'", "site.toml:4:10: dock.map.stream: 'truk' is not read");
  check("truk", "door = '/d'", "did you mean 'truck'?");
  check("pass", "epc = '/d'", "a stream that CREATE STREAM declares");
  check("a_rule", "", "a stream that CREATE STREAM declares");
  check("truck", "door = '/d', wieght = '/w'", "no such field; did you mean 'weight'?");
  check("truck", "weight = '/w'", "fields needs door, which is NOT NULL");
  check("truck", "door = 3", "expected TEXT, not INTEGER");
  check("truck", "door = '/d', weight = { topic_level = 1 }", "gives TEXT, but the field is REAL");
  check("truck", "door = 'door-1'", "is not a JSON pointer");
  check("truck", "door = '../d'", "there is none to leave");
  check("truck", "door = { pointer = '/d', constant = 'x' }", "exactly one of");
  check("read", "antenna = 1", "fields needs epc");
  check("read", "epc = '/e', rsi = '/r'", "did you mean 'rssi'?");
  check("read", "epc = '/e', time = { pointer = '/t', scale = 2 }", "a format for times");
}

}  // namespace
}  // namespace edge::readers::messages
