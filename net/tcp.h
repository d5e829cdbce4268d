#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>

#include "core/time.h"
#include "net/channel.h"
#include "net/tcp_address.h"

/// Blocking TCP and TLS in which every wait has a deadline, on currentTime(), and can be cut short.
namespace edge::net {

struct TlsSettings;

class TcpError : public ChannelError {
 public:
  using ChannelError::ChannelError;
};

/// One connection at a time. Its errors are TcpError.
class TcpConnection final : public Channel {
 public:
  TcpConnection();
  ~TcpConnection() override;

  /// Looks the host up and tries each of its addresses. Throws TcpError, also when stopped.
  void connect(const TcpAddress& address, Time deadline, const std::stop_token& stop);

  /// After connect(): all further bytes go through TLS. The server must prove to be the host that
  /// was dialled. Throws TcpError, also for a faulty file. In TLS 1.3, a server's refusal of our
  /// own certificate shows only at the first read().
  void startTlsAsClient(const TlsSettings& tls, Time deadline, const std::stop_token& stop);
  /// The same after TcpListener::accept(). It waits for the client, so a silent one holds up the
  /// calling thread until the deadline.
  void startTlsAsServer(const TlsSettings& tls, Time deadline, const std::stop_token& stop);

  /// The IP address and port of the other end. An IPv4 client of an IPv6 listener shows as IPv4.
  const TcpAddress& peer() const;

  /// Has the system ask a silent peer for signs of life, so that read() fails some 15 s after a
  /// cable is pulled.
  void detectDeadPeer();

  std::size_t read(std::span<std::uint8_t> buffer, Time deadline) override;
  void write(std::span<const std::uint8_t> bytes, Time deadline,
             const std::stop_token& stop) override;
  void wake() override;
  void close() override;

 private:
  friend class TcpListener;
  struct State;
  std::unique_ptr<State> state_;
};

/// An IP address as TcpConnection::peer() spells it; nothing for any other text.
std::optional<std::string> canonicalIpAddress(const std::string& text);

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
