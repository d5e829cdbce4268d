#include "edge-agent/api/router.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <bit>

#include "core/clock.h"
#include "core/log.h"
#include "core/text.h"
#include "edge-agent/live/control.h"

namespace edge::api {
namespace {

/// Takes "/one" off the front of "/one/two", and gives "one".
std::string_view takeSegment(std::string_view& path) {
  const std::size_t end = std::min(path.find('/', 1), path.size());
  const std::string_view segment = path.substr(1, end - 1);
  path.remove_prefix(end);
  return segment;
}

std::optional<Request::Parts> matchPath(std::string_view pattern, std::string_view path) {
  constexpr std::string_view kRest = "...}";
  // A route for all the files of a page must not answer for a mistaken call of the API.
  if (path.starts_with("/api/") && !pattern.starts_with("/api/")) return std::nullopt;
  Request::Parts parts;
  while (!pattern.empty() && !path.empty()) {
    const std::string_view wanted = takeSegment(pattern);
    if (wanted.ends_with(kRest)) {
      parts.emplace(wanted.substr(1, wanted.size() - 1 - kRest.size()), path.substr(1));
      return parts;
    }
    const std::string_view given = takeSegment(path);
    if (wanted.starts_with('{') && !given.empty()) {
      parts.emplace(wanted.substr(1, wanted.size() - 2), given);
    } else if (wanted != given) {
      return std::nullopt;
    }
  }
  if (!pattern.empty() || !path.empty()) return std::nullopt;
  return parts;
}

/// A form on another page cannot send this type. What takes no body is not made to hold one.
void checkBodyType(const net::HttpRequest& request) {
  if (request.method == "POST" || request.method == "PUT") {
    const std::string_view type = request.headers.find("Content-Type").value_or("");
    if (equalsIgnoringCase(type.substr(0, type.find_first_of("; ")), "application/json")) return;
    throw Refusal(415, "send the body with Content-Type: application/json");
  }
  if (request.headers.find("Transfer-Encoding") ||
      request.headers.find("Content-Length").value_or("0") != "0") {
    throw Refusal(400, fmt::format("{} takes no body", request.method));
  }
}

/// Ends a long response once its token is withdrawn, as the client makes no new request to deny.
class GuardedStream final : public net::HttpStream {
 public:
  GuardedStream(net::HttpStream& client, std::function<void()> demand)
      : client_(client), demand_(std::move(demand)) {}

  bool write(std::string_view bytes) override { return isAllowed() && client_.write(bytes); }
  bool staysOpenFor(Duration duration) override {
    return isAllowed() && client_.staysOpenFor(duration);
  }

 private:
  static constexpr Duration kCheckInterval = 1s;

  bool isAllowed() {
    if (currentTime() < next_check_) return true;
    try {
      demand_();
    } catch (const Refusal&) {
      return false;
    }
    next_check_ = currentTime() + kCheckInterval;
    return true;
  }

  net::HttpStream& client_;
  std::function<void()> demand_;
  Time next_check_ = currentTime() + kCheckInterval;
};

}  // namespace

Router::Router(const HttpSettings& settings, const std::vector<Route>& routes, Counters& counters)
    : guard_(settings), requests_(counters["http.requests"]), denied_(counters["http.denied"]) {
  routes_.push_back({"GET", "/api/v1/access", Access::kPublic, [this](const Request& request) {
                       const Access access = guard_.allowed(request.http());
                       return jsonResponse({{"read", access >= Access::kRead},
                                            {"change", access >= Access::kChange},
                                            {"changes_enabled", guard_.allowsChanges()}});
                     }});
  routes_.insert(routes_.end(), routes.begin(), routes.end());
}

Router::Match Router::find(const net::HttpRequest& request) const {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  for (const Route& route : routes_) {
    if (route.method != method) continue;
    if (auto parts = matchPath(route.path, request.path)) return {route, std::move(*parts)};
  }
  const std::string methods = methodsFor(request.path);
  if (methods.empty()) throw Refusal(404, "there is no such path; see /api/v1/openapi.json");
  throw Refusal(405, "this path takes " + methods);
}

std::string Router::methodsFor(std::string_view path) const {
  std::string methods;
  for (const Route& route : routes_) {
    if (!matchPath(route.path, path) || methods.find(route.method) != std::string::npos) continue;
    methods += (methods.empty() ? "" : ", ") + route.method;
  }
  return methods;
}

std::optional<net::HttpResponse> Router::screen(const net::HttpRequest& request) const {
  requests_.add();
  try {
    guard_.checkSender(request);
    guard_.demand(find(request).route.access, request);
    checkBodyType(request);
    return std::nullopt;
  } catch (const Refusal& refusal) {
    if (refusal.status() == 401 || refusal.status() == 403) {
      denied_.add();
      if (std::has_single_bit(denied_.total())) {
        log::warning("http: a request from {} is denied ({} so far): {}", request.peer.host,
                     denied_.total(), refusal.what());
      }
    }
    return refuse(request, refusal.status(), {{"error", refusal.what()}});
  }
}

net::HttpResponse Router::answer(const net::HttpRequest& request) const {
  try {
    Match match = find(request);
    net::HttpResponse response = match.route.answer(Request(request, std::move(match.parts)));
    addSecurityHeaders(response.headers);
    if (response.stream) {
      response.stream = [this, request, access = match.route.access,
                         stream = std::move(response.stream)](net::HttpStream& client) {
        GuardedStream guarded(client, [&] { guard_.demand(access, request); });
        stream(guarded);
      };
    }
    return response;
  } catch (const Refusal& refusal) {
    return refuse(request, refusal.status(), {{"error", refusal.what()}});
  } catch (const Unavailable& error) {
    return refuse(request, 503, {{"error", error.what()}});
  } catch (const Error& error) {
    Json body{{"error", error.what()}};
    if (!error.excerpt().empty()) body["excerpt"] = error.excerpt();
    return refuse(request, 400, body);
  }
}

net::HttpResponse Router::refuse(const net::HttpRequest& request, int status,
                                 const Json& body) const {
  net::HttpResponse response = jsonResponse(body, status);
  if (status == 401) response.headers.add("WWW-Authenticate", "Bearer");
  if (status == 405) response.headers.add("Allow", methodsFor(request.path));
  if (status == 429 || status == 503) response.headers.add("Retry-After", "1");
  addSecurityHeaders(response.headers);
  return response;
}

}  // namespace edge::api
