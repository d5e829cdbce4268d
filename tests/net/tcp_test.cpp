#include "net/tcp.h"

#include <array>
#include <thread>
#include <vector>

#include "core/clock.h"
#include "tests/support/support.h"

namespace edge::net {
namespace {

Time soon() { return currentTime() + 20ms; }
Time muchLater() { return currentTime() + 30s; }

struct TcpPair {
  explicit TcpPair(const std::string& listen_on = "127.0.0.1",
                   const std::string& dial = "127.0.0.1")
      : listener({listen_on, 0}) {
    client.connect({dial, listener.port()}, muchLater(), {});
    REQUIRE(listener.accept(server, muchLater(), {}));
  }

  void checkThatBytesCross() {
    const std::array<std::uint8_t, 3> sent{1, 2, 3};
    client.write(sent, muchLater(), {});
    REQUIRE(server.read(buffer, muchLater()) == 3);
    CHECK(buffer[2] == 3);
  }

  TcpListener listener;
  TcpConnection client;
  TcpConnection server;
  std::array<std::uint8_t, 16> buffer{};
};

TEST_CASE("an address may leave out its port, and may be IPv6") {
  const auto parsed = [](const char* text) { return TcpAddress::parse(text, 5084).text(); };
  CHECK(parsed("dock-1.example") == "dock-1.example:5084");
  CHECK(parsed("127.0.0.1:14150") == "127.0.0.1:14150");
  CHECK(parsed("::1") == "[::1]:5084");
  CHECK(parsed("[::1]") == "[::1]:5084");
  CHECK(parsed("[fe80::1%eth0]:99") == "[fe80::1%eth0]:99");
}

TEST_CASE("a bad address is refused with its cause") {
  const auto refusal = [](const char* text) {
    return test::errorOf([&] { TcpAddress::parse(text, 1); });
  };
  CHECK(refusal("dock:70000") == "'70000' is not a port number");
  CHECK(refusal("dock:") == "'' is not a port number");
  for (const char* text : {"", ":5084", "llrp://dock", "do ck", "[::1", "dock'"}) {
    CAPTURE(text);
    CHECK(refusal(text) != "no error");
  }
}

TEST_CASE("bytes cross a connection made by address or by name") {
  TcpPair().checkThatBytesCross();
  TcpPair("127.0.0.1", "localhost").checkThatBytesCross();
}

TEST_CASE("bytes cross an IPv6 connection") {
  try {
    const TcpListener trial({"::1", 0});
  } catch (const TcpError&) {
    MESSAGE("skipped: this machine has no IPv6 loopback");
    return;
  }
  TcpPair("::1", "::1").checkThatBytesCross();
}

TEST_CASE("a read ends at its deadline, and the connection still works") {
  TcpPair pair;
  const Time deadline = soon();
  CHECK(pair.server.read(pair.buffer, deadline) == 0);
  CHECK(currentTime() >= deadline);
  pair.checkThatBytesCross();
}

TEST_CASE("what has arrived is read even after the deadline, and before the peer's close") {
  TcpPair pair;
  pair.client.write(std::array<std::uint8_t, 2>{1, 2}, muchLater(), {});
  pair.client.close();
  CHECK(pair.server.read(std::span(pair.buffer).first(1), muchLater()) == 1);
  CHECK(pair.server.read(pair.buffer, kLongAgo) == 1);
  CHECK_THROWS_WITH_AS(pair.server.read(pair.buffer, muchLater()), "connection closed by peer",
                       TcpError);
}

TEST_CASE("a read is woken from another thread, whether it has begun or not") {
  TcpPair pair;
  pair.server.wake();
  CHECK(pair.server.read(pair.buffer, kNever) == 0);
  const std::jthread waker([&] {
    std::this_thread::sleep_for(10ms);
    pair.server.wake();
  });
  CHECK(pair.server.read(pair.buffer, kNever) == 0);
}

TEST_CASE("a write to a peer that does not read ends at its deadline, or at a stop") {
  TcpPair pair;
  const std::vector<std::uint8_t> flood(32 << 20);
  CHECK_THROWS_WITH_AS(pair.client.write(flood, soon(), {}), "timed out", TcpError);
  const std::jthread writer([&](const std::stop_token& stop) {
    CHECK_THROWS_AS(pair.client.write(flood, kNever, stop), TcpError);
  });
}

TEST_CASE("waiting for a client ends at the deadline, or at a stop") {
  TcpListener listener({"127.0.0.1", 0});
  TcpConnection connection;
  CHECK_FALSE(listener.accept(connection, soon(), {}));
  const std::jthread acceptor(
      [&](const std::stop_token& stop) { CHECK_FALSE(listener.accept(connection, kNever, stop)); });
}

TEST_CASE("a port that is closed or taken gives its cause") {
  TcpAddress address{"127.0.0.1", 0};
  {
    const TcpListener listener(address);
    address.port = listener.port();
    CHECK_THROWS_WITH_AS(TcpListener{address}, "address already in use", TcpError);
  }
  CHECK_THROWS_WITH_AS(TcpConnection().connect(address, muchLater(), {}), "connection refused",
                       TcpError);
}

}  // namespace
}  // namespace edge::net
