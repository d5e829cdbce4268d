#include "readers/llrp/emulator/emulated_reader.h"

#include <fmt/core.h>

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/clock.h"
#include "core/error.h"
#include "core/log.h"
#include "net/tcp.h"
#include "readers/llrp/emulator/reader_session.h"

namespace edge::readers::llrp {
namespace {

constexpr std::size_t kMostUnsentBytes = 1 << 20;
/// A client that takes nothing for this long is dropped.
constexpr Duration kClientWriteTimeout = 30s;
constexpr Duration kLinger = 1s;
/// A client that hangs up and dials again at once must not be taken for a second one.
constexpr Duration kWaitForHangUp = 100ms;

}  // namespace

class EmulatedReader::Server {
 public:
  Server(const net::TcpAddress& address, std::uint16_t antennas)
      : listener_(address),
        port_(listener_.port()),
        session_(antennas),
        acceptor_([this](const std::stop_token& stop) { acceptClients(stop); }) {}

  ~Server() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kLinger,
                      [this] { return !client_ || (!writing_ && session_.outputSize() == 0); });
  }

  std::uint16_t port() const { return port_; }

  template <typename Question>
  bool ask(Question question) {
    const std::scoped_lock lock(mutex_);
    return question(session_);
  }

  /// Calls `change` on the session, and sends what that gives.
  template <typename Change>
  void update(Change change) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !client_ || session_.outputSize() < kMostUnsentBytes; });
    change(session_);
    if (client_) client_->wake();
  }

 private:
  void acceptClients(const std::stop_token& stop) {
    std::jthread talker;
    while (!stop.stop_requested()) {
      try {
        const auto connection = std::make_shared<net::TcpConnection>();
        if (!listener_.accept(*connection, kNever, stop)) continue;
        if (admit(connection)) {
          talker = std::jthread(
              [this, connection](const std::stop_token& hang_up) { talk(*connection, hang_up); });
        } else {
          connection->write(
              ReaderSession::attemptFrame(Attempt::kAnotherClientIsConnected, currentTime()),
              currentTime() + kLinger, stop);
        }
      } catch (const net::TcpError& error) {
        log::debug("emulated reader on port {}: {}", port_, error.what());
        std::this_thread::sleep_for(kWaitForHangUp);
      }
    }
  }

  bool admit(const std::shared_ptr<net::TcpConnection>& connection) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, kWaitForHangUp, [this] { return !client_; })) {
      session_.onOtherClient(currentTime());
      client_->wake();
      return false;
    }
    client_ = connection;
    session_.onConnected(currentTime());
    return true;
  }

  void talk(net::TcpConnection& connection, const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [&] { connection.wake(); });
    Bytes buffer(4096);
    std::size_t size = 0;
    try {
      while (!stop.stop_requested()) {
        const std::optional<Time> deadline = answer(connection, ByteView(buffer).first(size), stop);
        if (!deadline) break;
        size = connection.read(buffer, *deadline);
      }
    } catch (const net::TcpError& error) {
      log::debug("emulated reader on port {}: {}", port_, error.what());
    }
    const std::scoped_lock lock(mutex_);
    connection.close();
    session_.onDisconnected();
    client_.reset();
    changed_.notify_all();
  }

  /// Gives the time of the next call, or nothing when the client has asked to close.
  std::optional<Time> answer(net::TcpConnection& connection, ByteView received,
                             const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    session_.receive(received, currentTime());
    const Bytes output = session_.takeOutput();
    writing_ = true;
    lock.unlock();
    changed_.notify_all();
    connection.write(output, currentTime() + kClientWriteTimeout, stop);
    lock.lock();
    writing_ = false;
    changed_.notify_all();
    return session_.isConnected() ? std::optional(session_.deadline()) : std::nullopt;
  }

  net::TcpListener listener_;
  const std::uint16_t port_;

  std::mutex mutex_;
  std::condition_variable changed_;
  ReaderSession session_;
  std::shared_ptr<net::TcpConnection> client_;
  bool writing_ = false;

  /// Last, so that it stops first.
  std::jthread acceptor_;
};

EmulatedReader::EmulatedReader(const net::TcpAddress& address, std::uint16_t antennas) {
  try {
    server_ = std::make_unique<Server>(address, antennas);
  } catch (const net::TcpError& error) {
    throw Error(fmt::format("cannot listen on {}: {}", address.text(), error.what()));
  }
}

EmulatedReader::~EmulatedReader() = default;

std::uint16_t EmulatedReader::port() const { return server_->port(); }

bool EmulatedReader::isReading() const {
  return server_->ask([](const ReaderSession& session) { return session.isReading(); });
}

bool EmulatedReader::output(std::uint16_t port) const {
  return server_->ask([&](const ReaderSession& session) { return session.output(port); });
}

void EmulatedReader::send(std::span<const Read> reads) {
  server_->update([&](ReaderSession& session) { session.send(reads); });
}

void EmulatedReader::setInput(Time time, std::uint16_t port, bool state) {
  server_->update([&](ReaderSession& session) { session.setInput(time, port, state); });
}

}  // namespace edge::readers::llrp
