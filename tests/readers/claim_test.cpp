#include <fmt/core.h>

#include <algorithm>

#include "readers/driver.h"
#include "tests/support/support.h"

namespace edge::readers {
namespace {

std::string clashOf(const std::string& first, const std::string& second) {
  const Setting readers = Setting::parse(fmt::format("a = {{ {} }}\nb = {{ {} }}", first, second));
  Counters counters;
  std::vector<Claim> claims;
  for (const Setting& table : readers.entries()) {
    std::ranges::move(makeDriver(table, {}, counters)->claims(), std::back_inserter(claims));
  }
  return test::errorOf([&] { checkClaims(claims); });
}

void checkClash(const std::string& first, const std::string& second, const std::string& wanted) {
  const std::string error = clashOf(first, second);
  CAPTURE(error);
  CHECK(error.starts_with("site.toml:2:"));
  CHECK(error.find(wanted) != std::string::npos);
}

TEST_CASE("webhooks share a port if they differ in their paths and in nothing else") {
  const std::string hook = "driver = 'zebra', listen = 8081";
  CHECK(clashOf(hook, hook) == "no error");
  checkClash(hook, hook + ", path = '/a/'", "b.listen: the reader a also has port 8081; webhooks");
  checkClash(hook, hook + ", cert_file = 'b.pem'", "files for TLS");
  checkClash(hook, "driver = 'impinj', listen = '0.0.0.0:8081'", "the same listen");
  checkClash(hook, "driver = 'lines', listen = 8081, peer = '192.0.2.1'", "only with each other");
}

TEST_CASE("devices that dial in share a port if their peers tell them apart") {
  const std::string any = "driver = 'llrp', listen = '0.0.0.0'";
  const std::string one = any + ", peer = '192.0.2.1'";
  CHECK(clashOf(one, any + ", peer = '192.0.2.2'") == "no error");
  checkClash(one, any + ", peer = ['192.0.2.2', '192.0.2.1']", "a peer each");
  checkClash(one, any, "also has port 5084");
  checkClash(any, any, "also has port 5084");
  CHECK(clashOf("driver = 'llrp', listen = '192.0.2.7'", "driver = 'llrp', listen = '192.0.2.8'") ==
        "no error");
  CHECK(clashOf("driver = 'llrp', listen = 0", "driver = 'llrp', listen = 0") == "no error");
}

TEST_CASE("a serial port or a client id serves one reader") {
  const std::string bus = "driver = 'modbus', device = '/dev/a', inputs.1.reference = 10001";
  checkClash("driver = 'r200', device = '/dev/./a'", bus, "also has /dev/a; a serial port serves");
  CHECK(clashOf("driver = 'r200', device = '/dev/b'", bus) == "no error");
  const std::string subscriber = "driver = 'zebra', url = 'mqtt://broker', topics = 't'";
  CHECK(clashOf(subscriber, subscriber) == "no error");
  const std::string named = subscriber + ", client_id = 'in'";
  checkClash(named, named, "the client id 'in' at mqtt://broker:1883");
}

TEST_CASE("two buses cannot have sensors of one name") {
  const std::string bus = "driver = 'modbus', address = 'plc', sensors.door.reference = 10001";
  checkClash(bus, bus, "b.sensors.door: the reader a also has the sensor door");
}

}  // namespace
}  // namespace edge::readers
