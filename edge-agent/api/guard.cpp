#include "edge-agent/api/guard.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "core/text.h"

namespace edge::api {
namespace {

std::string ownHostName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// Following a link gives the other page no say in what happens next.
bool followsALink(const net::HttpRequest& request) {
  return request.method == "GET" && request.headers.find("Sec-Fetch-Dest") == "document";
}

}  // namespace

Guard::Guard(HttpSettings settings) : settings_(std::move(settings)), names_(settings_.hosts) {
  names_.insert(names_.end(), {"localhost", settings_.listen.host});
  // Anyone on the network can answer to these, so they serve only where a token is asked too.
  if (settings_.readingNeedsToken()) {
    names_.insert(names_.end(), {ownHostName(), ownHostName() + ".local"});
  }
}

bool Guard::isOurHost(std::string_view authority) const {
  try {
    // A page can point a name of its own at us, but not an IP address.
    const std::string host = net::TcpAddress::parse(authority, 0).host;
    return isIpAddress(host) || std::ranges::any_of(names_, [&](const std::string& name) {
             return equalsIgnoringCase(name, host);
           });
  } catch (const Error&) {
    return false;
  }
}

void Guard::checkSender(const net::HttpRequest& request) const {
  const std::string_view host = request.headers.find("Host").value_or("");
  if (!isOurHost(host)) {
    throw Refusal(403, fmt::format("the host name {} is not in hosts of [http]", quote(host)));
  }
  // A proxy in front may add the TLS.
  const auto origin = request.headers.find("Origin");
  const bool is_own_origin =
      !origin || equalsIgnoringCase(*origin, fmt::format("https://{}", host)) ||
      (!settings_.tls && equalsIgnoringCase(*origin, fmt::format("http://{}", host)));
  // An image or a script is fetched without an Origin.
  const auto site = request.headers.find("Sec-Fetch-Site");
  const bool is_own_site = !site || site == "same-origin" || site == "none";
  if (!is_own_origin || !(is_own_site || followsALink(request))) {
    throw Refusal(403, "other web pages may not use this agent");
  }
}

Access Guard::allowed(const net::HttpRequest& request) const {
  const auto given = request.headers.find("Authorization");
  const Access without_token = settings_.readingNeedsToken() ? Access::kPublic : Access::kRead;
  if (!given) return without_token;
  HttpSettings::Tokens tokens;
  try {
    tokens = settings_.readTokens();
  } catch (const Error&) {
    throw Refusal(503, "the agent cannot use its own tokens; edge-agent check says why");
  }
  const auto is = [&](const std::string& token) {
    return !token.empty() && net::isSameAuthorization(*given, net::bearerAuthorization(token));
  };
  if (is(tokens.admin)) return Access::kChange;
  return is(tokens.read) ? Access::kRead : without_token;
}

void Guard::demand(Access needed, const net::HttpRequest& request) const {
  if (needed == Access::kPublic) return;
  const Access has = allowed(request);
  if (has >= needed) return;
  if (has == Access::kRead && !allowsChanges()) {
    throw Refusal(403, "changes are off: set admin_token_file in [http]");
  }
  if (has == Access::kRead && settings_.readingNeedsToken()) {
    throw Refusal(403, "this token may only read; a change needs the admin token");
  }
  if (request.headers.find("Authorization")) throw Refusal(401, "the token is wrong");
  throw Refusal(401, fmt::format("this needs {}, sent as Authorization: Bearer",
                                 needed == Access::kChange ? "the admin token" : "a token"));
}

void addSecurityHeaders(net::HttpHeaders& headers) {
  headers.set("Content-Security-Policy",
              "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
              "connect-src 'self'; font-src 'self'; base-uri 'none'; form-action 'none'; "
              "frame-ancestors 'none'");
  headers.set("X-Content-Type-Options", "nosniff");
  headers.set("X-Frame-Options", "DENY");
  headers.set("Referrer-Policy", "same-origin");
  headers.set("Cross-Origin-Resource-Policy", "same-origin");
  if (!headers.find("Cache-Control")) headers.add("Cache-Control", "no-store");
}

}  // namespace edge::api
