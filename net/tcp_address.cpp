#include "net/tcp_address.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/error.h"

namespace edge::net {
namespace {

bool isHostCharacter(unsigned char character) {
  // The percent sign brings in the interface of a link-local IPv6 address.
  return std::isalnum(character) != 0 ||
         std::string_view(".-_:%").find(static_cast<char>(character)) != std::string_view::npos;
}

std::uint16_t parseTcpPort(std::string_view text) {
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), port);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw Error(fmt::format("{} is not a port number", quote(text)));
  }
  return port;
}

}  // namespace

TcpAddress TcpAddress::parse(std::string_view text, std::uint16_t default_port) {
  const auto refusal = [&] {
    return Error(fmt::format("{} is not an address; write HOST or HOST:PORT", quote(text)));
  };
  if (text.find('/') != std::string_view::npos) throw refusal();

  std::string_view host = text;
  std::uint16_t port = default_port;
  const bool bare_ipv6 = !text.starts_with('[') && std::ranges::count(text, ':') > 1;
  const std::size_t colon = text.rfind(':');
  if (!bare_ipv6 && !text.ends_with(']') && colon != std::string_view::npos) {
    host = text.substr(0, colon);
    port = parseTcpPort(text.substr(colon + 1));
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || !std::ranges::all_of(host, isHostCharacter)) throw refusal();
  return {std::string(host), port};
}

std::string TcpAddress::text() const {
  const bool ipv6 = host.find(':') != std::string::npos;
  return ipv6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace edge::net
