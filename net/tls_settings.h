#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/settings.h"

namespace edge::net {

/// One end of TLS 1.2 or later. The files are PEM, and are read at each handshake, so that a
/// renewed certificate needs no restart.
struct TlsSettings {
  /// For Setting::allowOnly().
  static constexpr std::array<std::string_view, 4> kClientKeys{"ca_file", "cert_file", "key_file",
                                                               "server_name"};
  static constexpr std::array<std::string_view, 3> kServerKeys{"ca_file", "cert_file", "key_file"};

  /// For the end that dials. The caller knows, from a URL or a key, whether TLS is `wanted`. If it
  /// is not, this gives nothing and refuses the keys with "needs `switch_on`", such as
  /// "a url that starts with https://". Throws Error; does no I/O.
  static std::optional<TlsSettings> forClient(const Setting& table, bool wanted,
                                              std::string_view switch_on);
  /// For the end that listens: TLS is on if there is a `cert_file`. Throws Error; does no I/O.
  static std::optional<TlsSettings> forServer(const Setting& table);

  /// Throws Error, naming the file, if one cannot be read or the key is not the certificate's.
  void checkFiles() const;

  /// Authorities, or the peer's own certificate. If it is empty, a client trusts the system's
  /// authorities, and a server asks for no certificate; else a server demands one.
  std::filesystem::path ca_file;
  std::filesystem::path cert_file;
  /// Empty when the key is in `cert_file`.
  std::filesystem::path key_file;
  /// What the server's certificate must be for, if that is not the host that was dialled.
  std::string server_name;
};

}  // namespace edge::net
