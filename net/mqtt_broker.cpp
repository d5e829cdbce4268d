#include "net/mqtt_broker.h"

#include <fmt/core.h>

#include <cstdint>

#include "core/text.h"
#include "net/tcp_address.h"

namespace edge::net {
namespace {

/// MQTT gives each of a CONNECT's texts a 16-bit length.
constexpr std::size_t kLongestMqttText = 65'535;

/// Nothing unless it is a host, perhaps with a port. In a URL, an IPv6 address has brackets.
std::optional<TcpAddress> brokerAddress(std::string_view text, std::uint16_t usual_port) {
  try {
    TcpAddress address = TcpAddress::parse(text, usual_port);
    const bool is_ipv6 = address.host.find(':') != std::string::npos;
    if (address.port == 0 || is_ipv6 != text.starts_with('[')) return std::nullopt;
    return address;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// No message here quotes the URL, in case it holds a password.
void readBrokerUrl(const Setting& table, MqttBroker& broker) {
  const Setting url = table["url"];
  const std::string text = lowerCase(url.text());
  const bool tls = text.starts_with("mqtts://");
  if (!tls && !text.starts_with("mqtt://")) {
    url.fail("must start with mqtt:// or, for TLS, mqtts://");
  }
  if (text.find('@') != std::string::npos) {
    url.fail("must not hold a login; use username with password_file or password_env");
  }
  std::string_view host = std::string_view(text).substr(text.find("//") + 2);
  if (host.ends_with('/')) host.remove_suffix(1);
  const auto address = brokerAddress(host, tls ? 8883 : 1883);
  if (!address) {
    url.fail("must be a host and perhaps a port from 1 to 65535, such as mqtt://broker:1883");
  }
  broker.address = address->text();
  broker.tls = TlsSettings::forClient(table, tls, "a url that starts with mqtts://");
}

std::string mqttText(const Setting& setting) {
  std::string text = setting.text();
  if (text.empty() || text.size() > kLongestMqttText) {
    setting.fail(fmt::format("must have 1 to {} characters", kLongestMqttText));
  }
  return text;
}

MqttBroker::Version mqttVersion(const Setting& setting) {
  if (!setting) return MqttBroker::Version::k5;
  if (!setting.isText()) setting.fail(R"(must be "5" or "3.1.1", in quotes)");
  return setting.choice({"5", "3.1.1"}) == 0 ? MqttBroker::Version::k5 : MqttBroker::Version::k311;
}

void readBrokerLogin(const Setting& table, MqttBroker& broker) {
  if (const Setting given = table["username"]) broker.username = mqttText(given);
  broker.password = Secret::from(table, "password");
  for (const char* key : {"password_file", "password_env"}) {
    if (table[key] && broker.username.empty()) table[key].fail("needs a username");
  }
}

}  // namespace

MqttBroker MqttBroker::from(const Setting& table, std::string default_client_id) {
  MqttBroker broker;
  readBrokerUrl(table, broker);
  broker.version = mqttVersion(table["mqtt_version"]);
  readBrokerLogin(table, broker);
  broker.client_id =
      table["client_id"] ? mqttText(table["client_id"]) : std::move(default_client_id);
  if (const Setting given = table["keepalive"]) {
    broker.keepalive = std::chrono::ceil<std::chrono::seconds>(given.duration(1s, 1h));
  }
  return broker;
}

void MqttBroker::checkCredentials() const {
  if (password) password->read();
  if (tls) tls->checkFiles();
}

}  // namespace edge::net
