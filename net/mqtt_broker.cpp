#include "net/mqtt_broker.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <cstdlib>

#include "core/source_file.h"
#include "core/text.h"

namespace edge::net {
namespace {

/// MQTT gives each of a CONNECT's texts a 16-bit length.
constexpr std::size_t kLongestMqttText = 65'535;

bool isBrokerHost(std::string_view host) {
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const std::string_view marks = bracketed ? ":." : "-._";
  return !host.empty() && std::ranges::all_of(host, [marks](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.find(c) != marks.npos;
  });
}

bool isBrokerPort(std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), port);
  return failure == std::errc{} && end == text.data() + text.size() && port != 0;
}

/// No message here quotes the URL, in case it holds a password.
void readBrokerUrl(const Setting& url, MqttBroker& broker) {
  const std::string text = lowerCase(url.text());
  broker.tls = text.starts_with("mqtts://");
  if (!broker.tls && !text.starts_with("mqtt://")) {
    url.fail("must start with mqtt:// or, for TLS, mqtts://");
  }
  if (text.find('@') != std::string::npos) {
    url.fail("must not hold a login; use username with password_file or password_env");
  }
  std::string_view host = std::string_view(text).substr(text.find("//") + 2);
  if (host.ends_with('/')) host.remove_suffix(1);
  std::string_view port = broker.tls ? "8883" : "1883";
  if (const std::size_t colon = host.rfind(':'); colon != host.npos && !host.ends_with(']')) {
    port = host.substr(colon + 1);
    host = host.substr(0, colon);
  }
  if (!isBrokerHost(host) || !isBrokerPort(port)) {
    url.fail("must be a host and perhaps a port from 1 to 65535, such as mqtt://broker:1883");
  }
  broker.address = fmt::format("{}:{}", host, port);
}

std::string mqttText(const Setting& setting) {
  std::string text = setting.text();
  if (text.empty() || text.size() > kLongestMqttText) {
    setting.fail(fmt::format("must have 1 to {} characters", kLongestMqttText));
  }
  return text;
}

void readBrokerLogin(const Setting& table, MqttBroker& broker) {
  if (const Setting given = table["username"]) broker.username = mqttText(given);
  if (const Setting given = table["password_file"]) broker.password_file = given.path();
  if (const Setting given = table["password_env"]) {
    if (table["password_file"]) given.fail("cannot be used together with password_file");
    broker.password_env = mqttText(given);
  }
  for (const char* key : {"password_file", "password_env"}) {
    if (table[key] && broker.username.empty()) table[key].fail("needs a username");
  }
}

std::filesystem::path tlsFile(const Setting& setting, const MqttBroker& broker) {
  if (!setting) return {};
  if (!broker.tls) setting.fail("needs a url that starts with mqtts://");
  return setting.path();
}

}  // namespace

MqttBroker MqttBroker::from(const Setting& table, std::string default_client_id) {
  MqttBroker broker;
  readBrokerUrl(table["url"], broker);
  readBrokerLogin(table, broker);
  broker.client_id =
      table["client_id"] ? mqttText(table["client_id"]) : std::move(default_client_id);
  if (const Setting given = table["keepalive"]) {
    broker.keepalive = std::chrono::ceil<std::chrono::seconds>(given.duration(1s, 1h));
  }
  broker.ca_file = tlsFile(table["ca_file"], broker);
  broker.cert_file = tlsFile(table["cert_file"], broker);
  broker.key_file = tlsFile(table["key_file"], broker);
  if (table["key_file"] && !table["cert_file"]) table["key_file"].fail("needs a cert_file");
  return broker;
}

std::string MqttBroker::password() const {
  if (password_file.empty() && password_env.empty()) return "";
  std::string secret;
  if (!password_file.empty()) {
    secret = loadSource(password_file)->text;
    secret.erase(secret.find_last_not_of("\r\n") + 1);
  } else if (const char* value = std::getenv(password_env.c_str())) {
    secret = value;
  }
  if (!secret.empty() && secret.size() <= kLongestMqttText) return secret;
  // The variable goes unnamed: a user may have put the password itself there.
  throw Error(fmt::format(
      "{} holds no password, or one of over {} bytes",
      password_file.empty() ? "the variable that password_env names" : password_file.string(),
      kLongestMqttText));
}

void MqttBroker::checkCredentials() const {
  password();
  for (const std::filesystem::path& file : {ca_file, cert_file, key_file}) {
    if (file.empty()) continue;
    const std::string pem = loadSource(file)->text;
    if (pem.find("-----BEGIN ") == std::string::npos) {
      throw Error(fmt::format("{}: is not in PEM format", file.string()));
    }
    // OpenSSL would ask for the passphrase on the terminal, and wait.
    if (pem.find("ENCRYPTED") != std::string::npos) {
      throw Error(fmt::format("{}: the key must not have a passphrase", file.string()));
    }
  }
}

}  // namespace edge::net
