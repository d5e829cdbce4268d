#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.h"
#include "net/secret.h"
#include "net/tcp_address.h"
#include "net/tls_settings.h"

namespace edge {

/// The site file's `[http]`.
struct HttpSettings {
  /// The tokens as they are now; "" for one that the site does not have.
  struct Tokens {
    std::string read;
    std::string admin;
  };

  /// Throws Error; does no I/O.
  static HttpSettings from(const Setting& table);

  bool isLoopback() const;
  bool readingNeedsToken() const { return read_token || !isLoopback(); }

  /// Throws Error for a token that cannot be read or is too short, and if the two are the same.
  Tokens readTokens() const;
  /// Throws Error if a token or a file for TLS is of no use.
  void checkFiles() const;

  net::TcpAddress listen;
  std::optional<net::TlsSettings> tls;
  std::optional<net::Secret> read_token;
  std::optional<net::Secret> admin_token;
  /// Further names by which clients may call this gateway.
  std::vector<std::string> hosts;
};

bool isIpAddress(const std::string& host);

}  // namespace edge
