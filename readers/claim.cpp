#include "readers/claim.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace edge::readers {
namespace {

/// True if listening on `host` takes the port on `other` as well.
bool coversHost(std::string_view host, std::string_view other) {
  const bool is_ipv4 = other.find(':') == std::string_view::npos;
  return host == other || host == "::" || (host == "0.0.0.0" && is_ipv4);
}

bool canShare(const Claim& a, const Claim& b) {
  return !a.terms.empty() && a.terms == b.terms && a.host == b.host && !a.parts.empty() &&
         !b.parts.empty() && std::ranges::find_first_of(a.parts, b.parts) == a.parts.end();
}

/// For two claims to one thing.
bool clash(const Claim& a, const Claim& b) {
  return (coversHost(a.host, b.host) || coversHost(b.host, a.host)) && !canShare(a, b);
}

}  // namespace

Claim Claim::ofPort(const Setting& table, const net::TcpAddress& address) {
  return {.reader = table.name(),
          .key = table["listen"],
          .thing = fmt::format("port {}", address.port),
          .host = address.host};
}

Claim Claim::ofSerialPort(const Setting& table) {
  return {.reader = table.name(),
          .key = table["device"],
          .thing = table["device"].path().lexically_normal().string(),
          .remedy = "a serial port serves one reader, and one modbus reader any number of units"};
}

void checkClaims(std::span<const Claim> claims) {
  std::map<std::string_view, std::vector<const Claim*>> by_thing;
  for (const Claim& later : claims) {
    std::vector<const Claim*>& rivals = by_thing[later.thing];
    for (const Claim* earlier : rivals) {
      if (!clash(*earlier, later)) continue;
      later.key.fail(
          fmt::format("the reader {} also has {}; {}", earlier->reader, later.thing, later.remedy));
    }
    rivals.push_back(&later);
  }
}

}  // namespace edge::readers
