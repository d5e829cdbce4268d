#include "readers/driver.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "core/clock.h"
#include "core/log.h"
#include "net/tcp.h"
#include "readers/llrp/emulator/emulated_reader.h"
#include "tests/readers/llrp/conversation.h"

namespace edge::readers::llrp {
namespace {

bool eventually(const std::function<bool()>& condition) {
  const Time deadline = currentTime() + 30s;
  while (!condition()) {
    if (currentTime() > deadline) return false;
    std::this_thread::sleep_for(2ms);
  }
  return true;
}

std::string refusalOf(const std::string& lines) {
  Counters counters;
  return test::errorOf([&] {
    makeDriver(Setting::parse("[readers.dock]\n" + lines)["readers"]["dock"], {}, counters);
  });
}

/// A driver on a thread of its own, dialling loopback.
class RunningDriver {
 public:
  explicit RunningDriver(std::uint16_t port, const std::string& settings = "") {
    log::setLevel(log::Level::kError);
    const Setting site = Setting::parse(
        "[dock]\ndriver = 'llrp'\naddress = '127.0.0.1:" + std::to_string(port) + "'\n" + settings);
    driver_ = makeDriver(site["dock"], {}, counters_);
    thread_ = std::jthread([this](const std::stop_token& stop) {
      driver_->run([this](const Report& report) { take(report); }, stop);
    });
  }

  Driver* operator->() { return driver_.get(); }
  void stop() { thread_ = {}; }

  /// Waits until the latest Health starts with `text`.
  bool becomes(const std::string& text) {
    return eventually([&] {
      const std::scoped_lock lock(mutex_);
      return health_.starts_with(text);
    });
  }

  std::atomic<std::size_t> reads = 0;
  std::atomic<std::size_t> inputs = 0;
  std::atomic<std::size_t> downs = 0;

 private:
  void take(const Report& report) {
    reads += report.reads.size();
    for (const Observation& other : report.others) {
      inputs += std::holds_alternative<Input>(other);
      if (const auto* health = std::get_if<Health>(&other)) {
        const std::scoped_lock lock(mutex_);
        health_ = health->state + ": " + health->reason;
        downs += health->state == Health::kDown;
      }
    }
  }

  Counters counters_;
  std::unique_ptr<Driver> driver_;
  std::mutex mutex_;
  std::string health_;
  std::jthread thread_;
};

std::vector<Read> readsOn(std::uint16_t antenna, std::size_t count) {
  return std::vector<Read>(
      count, Read{.time = currentTime(), .epc = Epc::parse(kCaseEpc), .antenna = antenna});
}

TEST_CASE("a mistake in a reader's table is refused with its place and cause") {
  const std::string valid = "driver = 'llrp'\naddress = 'dock'\n";
  CHECK(refusalOf(valid) == "no error");
  const std::string misspelt = refusalOf("driver = 'lrp'");
  CHECK(
      misspelt.starts_with("site.toml:2:10: readers.dock.driver: there is no driver 'lrp' (there"));
  CHECK(misspelt.ends_with("; did you mean 'llrp'?"));
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"driver = 'llrp'", "address: is missing"},
      {"driver = 'llrp'\naddress = 'dock'\nca_file = 'a'", "ca_file: needs tls = true"},
      {"driver = 'llrp'\naddress = 'llrp://dock'", "write HOST or HOST:PORT"},
      {valid + "antenas = [1]", "did you mean 'antennas'?"},
      {valid + "antennas = [1, 1]", "listed twice"},
      {valid + "antennas = []", "at least one"},
      {valid + "antennas = [1]\npower_dbm = { 2 = 20 }", "not listed in 'antennas'"},
      {valid + "power_dbm = { left = 20 }", "an antenna's number"},
      {valid + "power_dbm = 3000", "power_dbm: must be"},
      {valid + "session = 4", "session: must be"},
      {valid + "keepalive = '5s'\ntimeout = '6s'", "timeout: must be"},
      {valid + "tid = true\nextensions = false", "needs 'extensions'"},
  };
  for (const auto& [lines, cause] : mistakes) {
    const std::string message = refusalOf(lines);
    CAPTURE(message);
    CHECK(message.find(cause) != std::string::npos);
  }
}

TEST_CASE("reads, inputs and outputs cross a real socket") {
  EmulatedReader reader({"127.0.0.1", 0}, 4);
  RunningDriver driver(reader.port(), "antennas = [1, 2]");
  driver->setOutput(2, true);
  REQUIRE(driver.becomes("up"));
  CHECK(reader.isReading());
  CHECK(eventually([&] { return reader.output(2); }));

  reader.send(readsOn(3, 10));
  for (int batch = 0; batch < 5; ++batch) reader.send(readsOn(1, 10'000));
  reader.setInput(currentTime(), 1, true);
  CHECK(eventually([&] { return driver.inputs == 1; }));
  CHECK(driver.reads == 50'000);

  // The last word before a stop is what leaves a lamp in its safe state.
  driver->setOutput(2, false);
  driver.stop();
  CHECK(eventually([&] { return !reader.output(2) && !reader.isReading(); }));
  CHECK(driver.downs == 0);
}

TEST_CASE("a reader that is absent at the start, and later restarts, is found each time") {
  const std::uint16_t port = net::TcpListener({"127.0.0.1", 0}).port();
  RunningDriver driver(port);
  driver->setOutput(1, true);
  CHECK(driver.becomes("down: cannot connect to 127.0.0.1:"));
  for (std::size_t boot = 1; boot <= 2; ++boot) {
    {
      EmulatedReader reader({"127.0.0.1", port}, 1);
      REQUIRE(driver.becomes("up"));
      CHECK(eventually([&] { return reader.output(1); }));
      reader.send(readsOn(1, 1));
      CHECK(eventually([&] { return driver.reads == boot; }));
    }
    CHECK(driver.becomes("down"));
  }
}

TEST_CASE("a reader that goes silent without closing is dropped and dialled again") {
  net::TcpListener listener({"127.0.0.1", 0});
  RunningDriver driver(listener.port(), "keepalive = '50ms'\ntimeout = '200ms'");
  net::TcpConnection first;
  REQUIRE(listener.accept(first, currentTime() + 30s, {}));
  first.write(bytesOf(eventAt(0, tlv(256, "0000"))), kNever, {});
  CHECK(driver.becomes("down: silent for 200ms"));
  net::TcpConnection second;
  CHECK(listener.accept(second, currentTime() + 30s, {}));
}

TEST_CASE("a peer that sends its reads and hangs up at once loses none") {
  net::TcpListener listener({"127.0.0.1", 0});
  RunningDriver driver(listener.port());
  net::TcpConnection peer;
  REQUIRE(listener.accept(peer, currentTime() + 30s, {}));
  peer.write(bytesOf(eventAt(0, tlv(256, "0000")) + frame(61, tagWith() + tagWith())), kNever, {});
  peer.close();
  CHECK(driver.becomes("down"));
  CHECK(driver.reads == 2);
}

TEST_CASE("a second client is told that the reader is in use, and the first keeps it") {
  EmulatedReader reader({"127.0.0.1", 0}, 1);
  RunningDriver first(reader.port());
  REQUIRE(first.becomes("up"));
  RunningDriver second(reader.port());
  CHECK(second.becomes("down: it is in use by another client"));
  CHECK(first.downs == 0);
  first.stop();
  CHECK(second.becomes("up"));
}

}  // namespace
}  // namespace edge::readers::llrp
