#pragma once

#include <chrono>
#include <filesystem>
#include <string>

#include "core/settings.h"

namespace edge::net {

/// Where an MQTT broker is and how to log in. It holds no secret, only where to find one.
struct MqttBroker {
  /// Reads `url`, `client_id`, `keepalive`, `username`, `password_file`, `password_env`, `ca_file`,
  /// `cert_file` and `key_file`, and leaves other keys to the caller. Throws Error; does no I/O.
  static MqttBroker from(const Setting& table, std::string default_client_id);

  std::string url() const { return (tls ? "mqtts://" : "mqtt://") + address; }

  /// Read anew at each call, so that a changed file needs no restart; "" for none. Throws Error.
  std::string password() const;

  /// Throws Error if the password or a file for TLS cannot be read.
  void checkCredentials() const;

  /// `host:port`.
  std::string address;
  bool tls = false;
  std::string client_id;
  std::chrono::seconds keepalive{15};
  std::string username;
  std::filesystem::path password_file;
  std::string password_env;
  /// Empty for the system's own authorities.
  std::filesystem::path ca_file;
  std::filesystem::path cert_file;
  /// Empty when the key is in `cert_file`.
  std::filesystem::path key_file;
};

}  // namespace edge::net
