#include "edge-agent/service_manager.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "tests/support/support.h"

namespace edge {
namespace {

/// Stands where systemd would: a datagram socket that the environment names.
class NotifySocket {
 public:
  explicit NotifySocket(Duration watchdog = Duration::zero()) {
    const std::string path = folder_.path() / "notify";
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    REQUIRE(::bind(socket_, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
    const timeval patience{.tv_sec = 60};
    ::setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    ::setenv("NOTIFY_SOCKET", path.c_str(), 1);
    if (watchdog > 0s) ::setenv("WATCHDOG_USEC", std::to_string(watchdog / 1us).c_str(), 1);
  }
  NotifySocket(const NotifySocket&) = delete;
  NotifySocket& operator=(const NotifySocket&) = delete;
  ~NotifySocket() {
    ::unsetenv("NOTIFY_SOCKET");
    ::unsetenv("WATCHDOG_USEC");
    ::close(socket_);
  }

  std::string next(int flags = 0) const {
    std::array<char, 4096> buffer{};
    const ssize_t size = ::recv(socket_, buffer.data(), buffer.size(), flags);
    return size < 0 ? "nothing" : std::string(buffer.data(), size);
  }

  /// The first message that waits and does not ask for time.
  std::string news() const {
    std::string message = next(MSG_DONTWAIT);
    while (message.starts_with("EXTEND_TIMEOUT_USEC=")) message = next(MSG_DONTWAIT);
    return message;
  }

 private:
  test::TempFolder folder_;
  int socket_ = ::socket(AF_UNIX, SOCK_DGRAM, 0);
};

TEST_CASE("systemd hears of the start, a reload and the stop") {
  const NotifySocket systemd;
  ServiceManager manager;
  CHECK(systemd.news() == "nothing");
  manager.ready();
  CHECK(systemd.news().starts_with("READY=1"));
  manager.ping();
  CHECK(systemd.next(MSG_DONTWAIT) == "nothing");
  {
    const ServiceManager::Reload reload(manager);
    CHECK(systemd.news().starts_with("RELOADING=1\nMONOTONIC_USEC="));
    CHECK(systemd.news() == "nothing");
  }
  CHECK(systemd.news().starts_with("READY=1"));
  manager.stopping();
  CHECK(systemd.news() == "STOPPING=1");
}

TEST_CASE("a long start or reload keeps asking for time, and a hung loop says nothing") {
  const NotifySocket systemd(200ms);
  ServiceManager manager;
  std::optional<ServiceManager::Reload> reload;
  SUBCASE("start") {}
  SUBCASE("reload") {
    manager.ready();
    reload.emplace(manager);
    while (systemd.news() != "nothing") continue;
  }
  for (int count = 0; count < 3; ++count) CHECK(systemd.next() == "EXTEND_TIMEOUT_USEC=60000000");
  if (!reload) manager.ready();
  reload.reset();
  CHECK(systemd.news().starts_with("READY=1"));
  std::this_thread::sleep_for(200ms);
  CHECK(systemd.next(MSG_DONTWAIT) == "nothing");
  manager.ping();
  CHECK(systemd.next() == "WATCHDOG=1");
}

TEST_CASE("a busy loop does not flood systemd with pings") {
  const NotifySocket systemd(1h);
  ServiceManager manager;
  for (int turn = 0; turn < 5; ++turn) manager.ping();
  CHECK(systemd.news() == "WATCHDOG=1");
  CHECK(systemd.news() == "nothing");
}

TEST_CASE("a status is one short line of whole characters, sent when it changes") {
  const NotifySocket systemd;
  ServiceManager manager;
  manager.setStatus("reload failed:\nSTOPPING=1");
  manager.setStatus("reload failed:\nSTOPPING=1");
  CHECK(systemd.news() == "STATUS=reload failed: STOPPING=1");
  CHECK(systemd.news() == "nothing");
  manager.setStatus(std::string(999, 'x') + "ü" + std::string(5000, 'x'));
  CHECK(systemd.news() == "STATUS=" + std::string(999, 'x'));
}

}  // namespace
}  // namespace edge
