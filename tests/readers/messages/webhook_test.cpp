#include <fmt/core.h>

#include <atomic>
#include <future>
#include <thread>

#include "core/clock.h"
#include "net/http_client.h"
#include "net/tcp.h"
#include "readers/driver.h"
#include "tests/support/eventually.h"
#include "tests/support/support.h"

namespace edge::readers::messages {
namespace {

/// A running Zebra webhook, whose sink holds each read until it is let go.
struct HeldWebhook {
  explicit HeldWebhook(std::uint16_t port)
      : driver(makeDriver(
            Setting::parse(fmt::format("dock = {{ driver = 'zebra', listen = {} }}", port))["dock"],
            {}, counters)),
        thread([this](const std::stop_token& stop) {
          driver->run([&](const Report& report) { take(report, stop); }, stop);
        }) {}

  void take(const Report& report, const std::stop_token& stop) {
    for (const Observation& other : report.others) {
      (std::get<Health>(other).state == Health::kUp ? was_up : was_down) = true;
    }
    reads += report.reads.size();
    if (!report.reads.empty()) test::eventually([&] { return let_go || stop.stop_requested(); });
  }

  std::atomic<bool> was_up{false};
  std::atomic<bool> was_down{false};
  std::atomic<bool> let_go{false};
  std::atomic<std::size_t> reads{0};
  Counters counters;
  std::unique_ptr<Driver> driver;
  std::jthread thread;
};

std::uint16_t unusedPort() { return net::TcpListener({"127.0.0.1", 0}).port(); }

std::future<int> postRead(std::uint16_t port) {
  return std::async(std::launch::async, [port] {
    const auto url = net::HttpUrl::parse(fmt::format("http://127.0.0.1:{}/dock", port));
    const net::HttpClient::Request request{"POST", url, {}, R"({"data":{"idHex":"AAAA"}})"};
    return net::HttpClient().send(request, currentTime() + 30s, {}).status;
  });
}

TEST_CASE("a webhook answers only when the pipeline has taken the data") {
  const std::uint16_t port = unusedPort();
  HeldWebhook webhook(port);
  REQUIRE(test::eventually([&] { return webhook.was_up.load(); }));
  auto status = postRead(port);
  REQUIRE(test::eventually([&] { return webhook.reads == 1; }));
  CHECK(status.wait_for(50ms) == std::future_status::timeout);
  webhook.let_go = true;
  CHECK(status.get() == 200);
}

TEST_CASE("a webhook whose path is taken is down, and takes over when the other stops") {
  const std::uint16_t port = unusedPort();
  auto first = std::make_unique<HeldWebhook>(port);
  REQUIRE(test::eventually([&] { return first->was_up.load(); }));
  HeldWebhook second(port);
  second.let_go = true;
  REQUIRE(test::eventually([&] { return second.was_down.load(); }));
  first.reset();
  REQUIRE(test::eventually([&] { return second.was_up.load(); }));
  CHECK(postRead(port).get() == 200);
  CHECK(second.reads == 1);
}

TEST_CASE("a mistake in a reader's source is named") {
  const auto check = [](const std::string& keys, const char* wanted) {
    Counters counters;
    const std::string error = test::errorOf([&] {
      makeDriver(Setting::parse("dock = { driver = 'zebra'" + keys + " }")["dock"], {}, counters);
    });
    CAPTURE(error);
    CHECK(error.find(wanted) != std::string::npos);
  };
  check("", "needs a url to connect to, or listen");
  check(", address = 'reader'", "needs a url to connect to, or listen");
  check(", listen = 1, url = 'mqtt://broker'", "either url or listen");
  check(", listen = 1, path = 'in'", "must start with /");
  check(", listen = 1, username = 'me'", "needs password_file or password_env");
  check(", listen = 1, timeout = '5s', idle_after = '5s'", "without heartbeats");
  check(", url = 'http://reader'", "has no HTTP stream");
  check(", url = 'mqtt://broker'", "needs topics");
  check(", url = 'mqtt://broker', topics = 'a/#/b'", "is not a topic filter");
  check(", url = 'mqtt://broker', topics = 'a', session_expiry = '1h'", "needs a client_id");
}

}  // namespace
}  // namespace edge::readers::messages
