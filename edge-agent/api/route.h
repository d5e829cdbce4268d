#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/time.h"
#include "core/value_json.h"
#include "net/http_server.h"

namespace edge::api {

/// Ends a request with `{"error": what()}`. An Error from a handler does the same, with 400,
/// and an Unavailable with 503.
class Refusal : public std::runtime_error {
 public:
  Refusal(int status, const std::string& what) : std::runtime_error(what), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

/// A request that has been let in. What is wrong with it is thrown as a Refusal.
class Request {
 public:
  using Parts = std::map<std::string, std::string, std::less<>>;

  Request(const net::HttpRequest& http, Parts parts) : http_(http), parts_(std::move(parts)) {}

  const net::HttpRequest& http() const { return http_; }

  /// What stood for `{name}` in the route's path.
  const std::string& part(std::string_view name) const;

  /// These three read the query string.
  std::optional<std::string> text(std::string_view name) const;
  std::size_t count(std::string_view name, std::size_t otherwise, std::size_t most) const;
  /// UTC, from RFC 3339 or from a duration ago such as "15m".
  std::optional<Time> time(std::string_view name) const;

 private:
  const net::HttpRequest& http_;
  Parts parts_;
};

enum class Access {
  /// Needs no token, so it must tell nothing of the site.
  kPublic,
  kRead,
  kChange,
};

struct Route {
  /// GET answers HEAD too.
  std::string method;
  /// As in "/api/v1/rules/{name}". A `{name}` is one segment, and a last `{name...}` is all the
  /// rest, even nothing. The first route that fits is taken.
  std::string path;
  Access access = Access::kRead;
  /// Runs on a connection's thread, several at once. The server adds the security headers, and
  /// `Cache-Control: no-store` unless the response has its own.
  std::function<net::HttpResponse(const Request&)> answer;
};

net::HttpResponse jsonResponse(const Json& body, int status = 200);

/// UTC, from RFC 3339 or from a duration ago such as "15m". The Refusal calls it `name`.
Time timeOrAgo(std::string_view name, std::string_view text);

}  // namespace edge::api
