#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/settings.h"
#include "net/serial.h"
#include "net/tcp_address.h"
#include "net/tls_settings.h"

namespace edge::readers::link {

/// We dial the device.
struct Dial {
  net::TcpAddress address;
  std::optional<net::TlsSettings> tls;
};

/// The device dials us.
struct Listen {
  net::TcpAddress address;
  std::optional<net::TlsSettings> tls;
  /// The IP addresses that may call; empty for any.
  std::vector<std::string> peers;
};

using Endpoint = std::variant<Dial, Listen, net::SerialSettings>;

/// What is usual for a kind of device. Zero stands for "there is none".
struct EndpointDefaults {
  std::uint16_t port = 0;
  std::uint16_t tls_port = 0;
  unsigned baud = 0;
};

/// For Setting::allowOnly(), with net::SerialSettings::kKeys if the device may be serial.
inline constexpr std::array<std::string_view, 8> kNetworkKeys{
    "address", "listen", "peer", "tls", "ca_file", "cert_file", "key_file", "server_name"};

/// Reads `address`, `listen` or `device`, and the keys that go with it. Throws Error; does no I/O.
Endpoint parseEndpoint(const Setting& table, const EndpointDefaults& defaults);

}  // namespace edge::readers::link
