#include "net/tcp.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "core/clock.h"
#include "core/text.h"

namespace edge::net {
namespace {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using AsioError = boost::system::error_code;

/// Capped, so that kNever does not overflow a clock that counts nanoseconds.
Duration timeLeft(Time deadline) {
  return std::clamp<Duration>(deadline - currentTime(), 0us, 24h);
}

[[noreturn]] void throwTcpError(const AsioError& error) {
  if (error == asio::error::eof) throw TcpError("connection closed by peer");
  if (error == asio::error::operation_aborted) throw TcpError("timed out");
  throw TcpError(lowerCase(error.message()));
}

}  // namespace

/// Turns one asynchronous operation at a time into a blocking call.
class EventLoop {
 public:
  struct Outcome {
    AsioError error;
    std::size_t bytes = 0;
  };

  asio::io_context& context() { return context_; }

  /// The completion handler for the operation that finish() will wait for.
  auto handler() {
    return [this](const AsioError& error, std::size_t bytes = 0) { outcome_ = {error, bytes}; };
  }

  /// Makes finish() ask `give_up` again. For any thread.
  void nudge() {
    asio::post(context_, [] {});
  }

  /// Waits for the operation. It is cancelled at the deadline, or once `give_up` says so.
  template <typename Socket, typename Predicate>
  Outcome finish(Socket& socket, Time deadline, Predicate give_up) {
    context_.restart();
    context_.poll();
    while (!outcome_ && !give_up() && currentTime() < deadline) {
      context_.run_one_for(timeLeft(deadline));
    }
    while (!outcome_) {
      AsioError ignored;
      std::ignore = socket.cancel(ignored);
      context_.run_one();
    }
    return *std::exchange(outcome_, std::nullopt);
  }

  template <typename Socket>
  Outcome finishOrStop(Socket& socket, Time deadline, const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { nudge(); });
    return finish(socket, deadline, [&] { return stop.stop_requested(); });
  }

 private:
  asio::io_context context_{1};
  std::optional<Outcome> outcome_;
};

namespace {

std::vector<Tcp::endpoint> lookUpBlocking(const TcpAddress& address) {
  AsioError error;
  asio::io_context context;
  const auto found = Tcp::resolver(context).resolve(address.host, std::to_string(address.port),
                                                    Tcp::resolver::numeric_service, error);
  return {found.begin(), found.end()};
}

/// The system's look-up cannot be interrupted, so it gets a thread that can be left behind.
std::vector<Tcp::endpoint> lookUp(const TcpAddress& address, Time deadline,
                                  const std::stop_token& stop) {
  AsioError not_literal;
  const auto literal = asio::ip::make_address(address.host, not_literal);
  if (!not_literal) return {{literal, address.port}};

  struct Answer {
    std::mutex mutex;
    std::condition_variable_any arrived;
    std::optional<std::vector<Tcp::endpoint>> endpoints;
  };
  const auto answer = std::make_shared<Answer>();
  std::thread([answer, address] {
    auto endpoints = lookUpBlocking(address);
    const std::scoped_lock lock(answer->mutex);
    answer->endpoints = std::move(endpoints);
    answer->arrived.notify_one();
  }).detach();

  std::unique_lock lock(answer->mutex);
  answer->arrived.wait_for(lock, stop, timeLeft(deadline),
                           [&] { return answer->endpoints.has_value(); });
  if (!answer->endpoints) throw TcpError("timed out looking up the name");
  if (answer->endpoints->empty()) throw TcpError("no such host");
  return *answer->endpoints;
}

}  // namespace

struct TcpConnection::State {
  EventLoop loop;
  Tcp::socket socket{loop.context()};
  std::atomic<bool> woken{false};

  /// Our messages are small, and someone is waiting for each.
  void sendWithoutDelay() {
    AsioError ignored;
    std::ignore = socket.set_option(Tcp::no_delay(true), ignored);
  }
};

TcpConnection::TcpConnection() : state_(std::make_unique<State>()) {}
TcpConnection::~TcpConnection() = default;

void TcpConnection::connect(const TcpAddress& address, Time deadline, const std::stop_token& stop) {
  const std::vector<Tcp::endpoint> endpoints = lookUp(address, deadline, stop);
  AsioError error;
  auto untried = static_cast<int>(endpoints.size());
  for (const Tcp::endpoint& endpoint : endpoints) {
    close();
    // Each gets a share of the time, so that a dead IPv6 route does not hide a live IPv4 one.
    const Time give_up = currentTime() + timeLeft(deadline) / untried--;
    state_->socket.async_connect(endpoint, state_->loop.handler());
    error = state_->loop.finishOrStop(state_->socket, give_up, stop).error;
    if (!error) return state_->sendWithoutDelay();
  }
  close();
  throwTcpError(error);
}

std::size_t TcpConnection::read(std::span<std::uint8_t> buffer, Time deadline) {
  state_->socket.async_read_some(asio::buffer(buffer.data(), buffer.size()),
                                 state_->loop.handler());
  const auto [error, bytes] = state_->loop.finish(state_->socket, deadline,
                                                  [this] { return state_->woken.exchange(false); });
  if (error && error != asio::error::operation_aborted) throwTcpError(error);
  return bytes;
}

void TcpConnection::write(std::span<const std::uint8_t> bytes, Time deadline,
                          const std::stop_token& stop) {
  while (!bytes.empty()) {
    state_->socket.async_write_some(asio::buffer(bytes.data(), bytes.size()),
                                    state_->loop.handler());
    const auto [error, written] = state_->loop.finishOrStop(state_->socket, deadline, stop);
    if (error) throwTcpError(error);
    bytes = bytes.subspan(written);
  }
}

void TcpConnection::wake() {
  if (!state_->woken.exchange(true)) state_->loop.nudge();
}

void TcpConnection::close() {
  AsioError ignored;
  std::ignore = state_->socket.close(ignored);
}

struct TcpListener::State {
  EventLoop loop;
  Tcp::acceptor acceptor{loop.context()};
};

TcpListener::TcpListener(const TcpAddress& address) : state_(std::make_unique<State>()) {
  const Tcp::endpoint endpoint = lookUp(address, kNever, {}).front();
  try {
    state_->acceptor = Tcp::acceptor(state_->loop.context(), endpoint);
  } catch (const boost::system::system_error& error) {
    throwTcpError(error.code());
  }
}

TcpListener::~TcpListener() = default;

std::uint16_t TcpListener::port() const { return state_->acceptor.local_endpoint().port(); }

bool TcpListener::accept(TcpConnection& connection, Time deadline, const std::stop_token& stop) {
  connection.close();
  state_->acceptor.async_accept(connection.state_->socket, state_->loop.handler());
  const AsioError error = state_->loop.finishOrStop(state_->acceptor, deadline, stop).error;
  if (error == asio::error::operation_aborted) return false;
  if (error) throwTcpError(error);
  connection.state_->sendWithoutDelay();
  return true;
}

}  // namespace edge::net
