#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "core/settings.h"
#include "net/secret.h"

namespace edge::readers::messages {

/// A user's password or a bearer token, to give to a device or to demand of it.
class Credentials {
 public:
  static constexpr std::array<std::string_view, 5> kKeys{"username", "password_file",
                                                         "password_env", "token_file", "token_env"};

  /// Nothing if the table has none of the keys. Throws Error; does no I/O.
  static std::optional<Credentials> from(const Setting& table);

  /// The Authorization header, with the secret as it is now. Throws Error.
  std::string authorization() const;
  /// The WWW-Authenticate header that asks for it.
  std::string_view challenge() const { return username_ ? "Basic realm=\"edge-agent\"" : "Bearer"; }

 private:
  std::optional<std::string> username_;
  net::Secret secret_;
};

}  // namespace edge::readers::messages
