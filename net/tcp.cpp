#include "net/tcp.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "core/clock.h"
#include "core/text.h"
#include "net/event_loop.h"
#include "net/tls_context.h"

namespace edge::net {
namespace {

using Tcp = asio::ip::tcp;

[[noreturn]] void throwTcpError(const AsioError& error) {
  if (error == asio::error::eof || error == asio::ssl::error::stream_truncated) {
    throw TcpError("connection closed by peer");
  }
  if (error.category() == asio::error::get_ssl_category()) {
    const char* reason = ERR_reason_error_string(static_cast<unsigned>(error.value()));
    throw TcpError(std::string("TLS failed: ") + (reason != nullptr ? reason : "no reason given"));
  }
  if (error == asio::error::operation_aborted) throw TcpError("timed out");
  throw TcpError(lowerCase(error.message()));
}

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

TcpAddress addressOf(const Tcp::endpoint& endpoint) {
  asio::ip::address address = endpoint.address();
  if (address.is_v6() && address.to_v6().is_v4_mapped()) {
    address = asio::ip::make_address_v4(asio::ip::v4_mapped, address.to_v6());
  }
  return {address.to_string(), endpoint.port()};
}

}  // namespace

std::optional<std::string> canonicalIpAddress(const std::string& text) {
  AsioError error;
  const auto address = asio::ip::make_address(text, error);
  if (error) return std::nullopt;
  return addressOf({address, 0}).host;
}

struct TcpConnection::State {
  EventLoop loop;
  Tcp::socket socket{loop.context()};
  std::optional<asio::ssl::stream<Tcp::socket&>> tls;
  std::string dialled_host;
  TcpAddress peer;

  void prepareTls(const TlsSettings& settings, asio::ssl::stream_base::handshake_type role) {
    asio::ssl::context context(makeTlsContext(settings).release());
    const bool client = role == asio::ssl::stream_base::client;
    if (client && settings.ca_file.empty()) context.set_default_verify_paths();
    if (client || !settings.ca_file.empty()) {
      context.set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
    }
    SSL& session = *tls.emplace(socket, context).native_handle();
    if (!client) return;
    expectServerName(session, settings.server_name.empty() ? dialled_host : settings.server_name);
  }

  void startTls(const TlsSettings& settings, asio::ssl::stream_base::handshake_type role,
                Time deadline, const std::stop_token& stop) {
    try {
      prepareTls(settings, role);
    } catch (const Error& error) {
      drop();
      throw TcpError(error.what());
    }
    tls->async_handshake(role, loop.handler());
    const AsioError error = loop.finishOrStop(socket, deadline, stop).error;
    if (!error) return;
    const std::string fault = certificateFault(*tls->native_handle());
    drop();
    if (!fault.empty()) throw TcpError("the peer's certificate is refused: " + fault);
    if (error == asio::error::operation_aborted) throw TcpError("timed out in the TLS handshake");
    throwTcpError(error);
  }

  void drop() {
    tls.reset();
    AsioError ignored;
    std::ignore = socket.close(ignored);
  }

  void begin(const Tcp::endpoint& other_end) {
    peer = addressOf(other_end);
    // Our messages are small, and someone is waiting for each.
    AsioError ignored;
    std::ignore = socket.set_option(Tcp::no_delay(true), ignored);
  }
};

TcpConnection::TcpConnection() : state_(std::make_unique<State>()) {}
TcpConnection::~TcpConnection() = default;

void TcpConnection::connect(const TcpAddress& address, Time deadline, const std::stop_token& stop) {
  const std::vector<Tcp::endpoint> endpoints = lookUp(address, deadline, stop);
  state_->dialled_host = address.host;
  AsioError error;
  auto untried = static_cast<int>(endpoints.size());
  for (const Tcp::endpoint& endpoint : endpoints) {
    close();
    // Each gets a share of the time, so that a dead IPv6 route does not hide a live IPv4 one.
    const Time give_up = currentTime() + timeLeft(deadline) / untried--;
    state_->socket.async_connect(endpoint, state_->loop.handler());
    error = state_->loop.finishOrStop(state_->socket, give_up, stop).error;
    if (!error) return state_->begin(endpoint);
  }
  close();
  throwTcpError(error);
}

void TcpConnection::startTlsAsClient(const TlsSettings& tls, Time deadline,
                                     const std::stop_token& stop) {
  state_->startTls(tls, asio::ssl::stream_base::client, deadline, stop);
}

void TcpConnection::startTlsAsServer(const TlsSettings& tls, Time deadline,
                                     const std::stop_token& stop) {
  state_->startTls(tls, asio::ssl::stream_base::server, deadline, stop);
}

const TcpAddress& TcpConnection::peer() const { return state_->peer; }

void TcpConnection::detectDeadPeer() {
  const auto set = [this](int level, int option, int value) {
    setsockopt(state_->socket.native_handle(), level, option, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 5);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 2);
  set(IPPROTO_TCP, TCP_KEEPCNT, 5);
}

std::size_t TcpConnection::read(std::span<std::uint8_t> buffer, Time deadline) {
  EventLoop& loop = state_->loop;
  const auto [error, bytes] = state_->tls ? loop.read(*state_->tls, buffer, deadline)
                                          : loop.read(state_->socket, buffer, deadline);
  if (error) throwTcpError(error);
  return bytes;
}

void TcpConnection::write(std::span<const std::uint8_t> bytes, Time deadline,
                          const std::stop_token& stop) {
  EventLoop& loop = state_->loop;
  const AsioError error = state_->tls ? loop.write(*state_->tls, bytes, deadline, stop)
                                      : loop.write(state_->socket, bytes, deadline, stop);
  if (error) throwTcpError(error);
}

void TcpConnection::wake() { state_->loop.wake(); }

void TcpConnection::close() {
  if (state_->tls) {
    // Tells the peer that nothing was cut off, without waiting for its answer.
    state_->tls->async_shutdown(state_->loop.handler());
    state_->loop.finish(state_->socket, kLongAgo, [] { return true; });
  }
  state_->drop();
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
  Tcp::endpoint client;
  state_->acceptor.async_accept(connection.state_->socket, client, state_->loop.handler());
  const AsioError error = state_->loop.finishOrStop(state_->acceptor, deadline, stop).error;
  if (error == asio::error::operation_aborted) return false;
  if (error) throwTcpError(error);
  connection.state_->begin(client);
  return true;
}

}  // namespace edge::net
