#include "readers/link/endpoint.h"

#include <fmt/core.h>

#include <span>

#include "net/tcp.h"

namespace edge::readers::link {
namespace {

void refuseKeys(const Setting& table, std::span<const std::string_view> keys,
                std::string_view way) {
  for (const std::string_view key : keys) {
    if (table[key]) table[key].fail(fmt::format("cannot be used together with '{}'", way));
  }
}

Dial parseDial(const Setting& table, const EndpointDefaults& defaults) {
  refuseKeys(table, std::array<std::string_view, 1>{"peer"}, "address");
  refuseKeys(table, net::SerialSettings::kKeys, "address");
  const Setting given = table["address"];
  if (given.text().starts_with('/') && defaults.baud != 0) {
    given.fail("a serial port is given as 'device'");
  }
  const Setting tls = table["tls"];
  const bool tls_port = tls && tls.boolean() && defaults.tls_port != 0;
  const net::TcpAddress address = given.parsedBy([&](const std::string& text) {
    return net::TcpAddress::parse(text, tls_port ? defaults.tls_port : defaults.port);
  });
  if (address.port == 0) {
    given.fail(defaults.port == 0 ? "needs a port; write HOST:PORT" : "the port cannot be 0");
  }
  const bool secure = tls ? tls.boolean() : address.port == defaults.tls_port;
  return {address, net::TlsSettings::forClient(table, secure, "tls = true")};
}

/// A port alone is on loopback.
net::TcpAddress parseListenAddress(const Setting& given, std::uint16_t default_port) {
  if (!given.isText()) {
    return {"127.0.0.1", static_cast<std::uint16_t>(given.integer(0, UINT16_MAX))};
  }
  std::string text = given.text();
  if (text.find_first_not_of("0123456789") == std::string::npos) text.insert(0, ":");
  if (text.rfind(':') == 0) text.insert(0, "127.0.0.1");
  const net::TcpAddress address = given.parsedBy(
      [&](const std::string&) { return net::TcpAddress::parse(text, default_port); });
  if (address.port == 0 && !text.ends_with(":0")) given.fail("needs a port; write HOST:PORT");
  return address;
}

Listen parseListen(const Setting& table, const EndpointDefaults& defaults) {
  refuseKeys(table, std::array<std::string_view, 2>{"address", "server_name"}, "listen");
  refuseKeys(table, net::SerialSettings::kKeys, "listen");
  Listen listen{.tls = net::TlsSettings::forServer(table)};
  if (const Setting tls = table["tls"]; tls && tls.boolean() != listen.tls.has_value()) {
    tls.fail("with 'listen', TLS is on exactly when there is a cert_file");
  }
  listen.address = parseListenAddress(
      table["listen"], listen.tls && defaults.tls_port != 0 ? defaults.tls_port : defaults.port);
  for (const Setting& item : table["peer"].items()) {
    const std::optional<std::string> peer = net::canonicalIpAddress(item.text());
    if (!peer) item.fail(fmt::format("{} is not an IP address", quote(item.text())));
    listen.peers.push_back(*peer);
  }
  if (table["peer"] && listen.peers.empty()) {
    table["peer"].fail("list at least one IP address, or leave the key out to take any");
  }
  return listen;
}

}  // namespace

Endpoint parseEndpoint(const Setting& table, const EndpointDefaults& defaults) {
  if (table["device"]) {
    refuseKeys(table, kNetworkKeys, "device");
    return net::SerialSettings::from(table, defaults.baud);
  }
  if (table["listen"]) return parseListen(table, defaults);
  if (table["address"]) return parseDial(table, defaults);
  table["address"].fail(defaults.baud != 0
                            ? "is missing; give it, or 'device' for a serial port, or 'listen'"
                            : "is missing; give it, or 'listen' for a reader that dials in");
}

}  // namespace edge::readers::link
