#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace edge::net {

/// A host name or an IP address, and a port.
struct TcpAddress {
  std::string host;
  std::uint16_t port = 0;

  /// Takes "host", "host:port", "::1" and "[::1]:port". Throws Error, without a location.
  static TcpAddress parse(std::string_view text, std::uint16_t default_port);

  /// A form that parse() takes back.
  std::string text() const;
};

}  // namespace edge::net
