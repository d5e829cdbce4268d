#include "edge-agent/config/http_settings.h"

#include <absl/strings/ascii.h>
#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace edge {
namespace {

constexpr std::uint16_t kDefaultHttpPort = 8080;
/// Wrong tokens are not slowed down, so guessing must be hopeless.
constexpr std::size_t kShortestToken = 16;
constexpr std::size_t kLongestToken = 1024;

std::string readToken(const std::optional<net::Secret>& secret, std::string_view name) {
  if (!secret) return "";
  std::string token = secret->read();
  absl::StripAsciiWhitespace(&token);
  const bool fits_a_header =
      std::ranges::all_of(token, [](char letter) { return letter > ' ' && letter <= '~'; });
  if (token.size() < kShortestToken || token.size() > kLongestToken || !fits_a_header) {
    throw Error(fmt::format(
        "the {} must be {} to {} ASCII characters without spaces; openssl rand -hex 24 makes one",
        name, kShortestToken, kLongestToken));
  }
  return token;
}

net::TcpAddress parseListenAddress(const std::string& text) {
  if (text.starts_with(':') != text.starts_with("::") ||
      text.find_first_not_of("0123456789") == std::string::npos) {
    throw Error("needs an address as well as a port, as in \"127.0.0.1:8080\"");
  }
  return net::TcpAddress::parse(text, kDefaultHttpPort);
}

}  // namespace

HttpSettings HttpSettings::from(const Setting& table) {
  table.allowOnly({"listen", "hosts", "read_token_file", "read_token_env", "admin_token_file",
                   "admin_token_env"},
                  {net::TlsSettings::kServerKeys});
  HttpSettings http{.listen = {"127.0.0.1", kDefaultHttpPort},
                    .tls = net::TlsSettings::forServer(table),
                    .read_token = net::Secret::from(table, "read_token"),
                    .admin_token = net::Secret::from(table, "admin_token")};
  if (const auto given = table["listen"]) http.listen = given.parsedBy(parseListenAddress);
  for (const Setting& host : table["hosts"].items()) {
    http.hosts.push_back(
        host.parsedBy([](const std::string& text) { return net::TcpAddress::parse(text, 0); })
            .host);
  }
  if (!http.isLoopback() && !http.read_token && !http.admin_token) {
    table["listen"].fail(
        "other machines can reach this address, so it needs a token: set read_token_file or "
        "admin_token_file, or listen on 127.0.0.1");
  }
  return http;
}

bool HttpSettings::isLoopback() const {
  in_addr four{};
  in6_addr six{};
  if (inet_pton(AF_INET, listen.host.c_str(), &four) == 1) {
    return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  if (inet_pton(AF_INET6, listen.host.c_str(), &six) == 1) return IN6_IS_ADDR_LOOPBACK(&six);
  return equalsIgnoringCase(listen.host, "localhost");
}

HttpSettings::Tokens HttpSettings::readTokens() const {
  Tokens tokens{readToken(read_token, "read_token"), readToken(admin_token, "admin_token")};
  if (!tokens.read.empty() && tokens.read == tokens.admin) {
    throw Error("the read_token and the admin_token are the same, so every viewer could change");
  }
  return tokens;
}

void HttpSettings::checkFiles() const {
  readTokens();
  if (tls) tls->checkFiles();
}

bool isIpAddress(const std::string& host) {
  in6_addr room{};
  return inet_pton(AF_INET, host.c_str(), &room) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &room) == 1;
}

}  // namespace edge
