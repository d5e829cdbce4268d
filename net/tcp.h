#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <stop_token>

#include "core/time.h"
#include "net/tcp_address.h"

/// Blocking TCP in which every wait has a deadline, on currentTime(), and can be cut short.
namespace edge::net {

/// what() is a short phrase, such as "connection refused".
class TcpError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One connection at a time. It belongs to one thread, but for wake().
class TcpConnection {
 public:
  TcpConnection();
  ~TcpConnection();

  /// Looks the host up and tries each of its addresses. Throws TcpError, also when stopped.
  void connect(const TcpAddress& address, Time deadline, const std::stop_token& stop);

  /// Gives what has arrived, even after the deadline; else waits for it. Zero means that the
  /// deadline came or that wake() was called. Throws TcpError once the peer has closed.
  std::size_t read(std::span<std::uint8_t> buffer, Time deadline);

  /// Writes all of it, or throws TcpError. Bytes that need no wait are written even when stopped.
  void write(std::span<const std::uint8_t> bytes, Time deadline, const std::stop_token& stop);

  /// Makes the read() that is waiting, or else the next that would, return. For any thread.
  void wake();

  void close();

 private:
  friend class TcpListener;
  struct State;
  std::unique_ptr<State> state_;
};

class TcpListener {
 public:
  /// Port 0 takes a free one. Throws TcpError.
  explicit TcpListener(const TcpAddress& address);
  ~TcpListener();

  std::uint16_t port() const;

  /// Makes `connection` the next client's. False at the deadline or when stopped. Throws TcpError.
  bool accept(TcpConnection& connection, Time deadline, const std::stop_token& stop);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace edge::net
