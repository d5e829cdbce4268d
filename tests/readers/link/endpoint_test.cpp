#include "readers/link/endpoint.h"

#include "readers/driver.h"
#include "tests/support/support.h"

namespace edge::readers::link {
namespace {

template <typename Way>
Way endpointOf(const std::string& lines) {
  return std::get<Way>(parseEndpoint(Setting::parse(lines), {5084, 5085, 9600}));
}

TEST_CASE("TLS and its usual port imply each other") {
  CHECK_FALSE(endpointOf<Dial>("address = 'dock'").tls);
  CHECK(endpointOf<Dial>("address = 'dock:5085'").tls);
  CHECK_FALSE(endpointOf<Dial>("address = 'dock:5085'\ntls = false").tls);
  CHECK(endpointOf<Dial>("address = 'dock'\ntls = true").address.port == 5085);
  CHECK(endpointOf<Listen>("listen = '::'\ncert_file = 'a.pem'").address.text() == "[::]:5085");
}

TEST_CASE("a listener is on loopback unless it is told otherwise") {
  for (const std::string port : {"9100", "'9100'", "':9100'"}) {
    CHECK(endpointOf<Listen>("listen = " + port).address.text() == "127.0.0.1:9100");
  }
  CHECK(endpointOf<Listen>("listen = '0.0.0.0'").address.text() == "0.0.0.0:5084");
  CHECK(endpointOf<Listen>("listen = 1\npeer = ['::ffff:192.0.2.1', '2001:DB8:0::1']").peers ==
        std::vector<std::string>{"192.0.2.1", "2001:db8::1"});
}

TEST_CASE("a mistake in how a device is reached is refused with its cause") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"", "address: is missing; give it, or 'device' for a serial port, or 'listen'"},
      {"address = 'a'", "address: needs a port; write HOST:PORT"},
      {"listen = '0.0.0.0'", "listen: needs a port; write HOST:PORT"},
      {"address = '/dev/ttyS0'", "address: a serial port is given as 'device'"},
      {"address = 'a:1'\nbaud = 9600", "baud: cannot be used together with 'address'"},
      {"address = 'a:1'\nlisten = 1", "address: cannot be used together with 'listen'"},
      {"device = 'a'\ntls = true", "tls: cannot be used together with 'device'"},
      {"device = 'a'\nbaud = 9601", "baud: must be one of 1200, "},
      {"listen = 1\ntls = true", "TLS is on exactly when there is a cert_file"},
      {"listen = 1\npeer = 'dock'", "peer: 'dock' is not an IP address"},
      {"listen = 1\npeer = []", "peer: list at least one"},
      {"device = 'a'\nantennas = [1, 1]", "antennas: 1 is listed twice"},
      {"device = 'a'\ninputs = 3", "inputs: must be a whole number from 1 to 2"},
  };
  for (const auto& mistake : mistakes) {
    Counters counters;
    const std::string error = test::errorOf(
        [&] { makeDriver(Setting::parse("driver = 'r2000'\n" + mistake.first), {}, counters); });
    CAPTURE(error);
    CHECK(error.find(mistake.second) != std::string::npos);
  }
}

}  // namespace
}  // namespace edge::readers::link
