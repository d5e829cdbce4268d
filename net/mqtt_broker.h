#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "core/settings.h"
#include "net/secret.h"
#include "net/tls_settings.h"

namespace edge::net {

/// Where an MQTT broker is and how to log in. It holds no secret, only where to find one.
struct MqttBroker {
  enum class Version { k5, k311 };

  static constexpr std::array<std::string_view, 10> kKeys{
      "url",           "mqtt_version", "client_id", "keepalive", "username",
      "password_file", "password_env", "ca_file",   "cert_file", "key_file"};

  /// Reads kKeys, and leaves other keys to the caller. Throws Error; does no I/O.
  static MqttBroker from(const Setting& table, std::string default_client_id);

  std::string url() const { return (tls ? "mqtts://" : "mqtt://") + address; }

  /// Throws Error if the password or a file for TLS cannot be read.
  void checkCredentials() const;

  /// `host:port`.
  std::string address;
  /// Paho cannot check a certificate against a `server_name`, so that key is not among kKeys.
  std::optional<TlsSettings> tls;
  Version version = Version::k5;
  std::string client_id;
  std::chrono::seconds keepalive{15};
  std::string username;
  std::optional<Secret> password;
};

}  // namespace edge::net
