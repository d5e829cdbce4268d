#pragma once

#include <optional>
#include <vector>

#include "core/counters.h"
#include "edge-agent/api/guard.h"
#include "edge-agent/api/route.h"

namespace edge::api {

/// Takes each request past the Guard to its route, and turns what that throws into a response.
/// Any thread may use it.
class Router {
 public:
  Router(const HttpSettings& settings, const std::vector<Route>& routes, Counters& counters);
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;

  /// The refusal, if the request's head alone earns one.
  std::optional<net::HttpResponse> screen(const net::HttpRequest& request) const;
  /// For a request that has been screened.
  net::HttpResponse answer(const net::HttpRequest& request) const;

 private:
  struct Match {
    const Route& route;
    Request::Parts parts;
  };

  /// Throws a Refusal.
  Match find(const net::HttpRequest& request) const;
  std::string methodsFor(std::string_view path) const;
  net::HttpResponse refuse(const net::HttpRequest& request, int status, const Json& body) const;

  Guard guard_;
  std::vector<Route> routes_;
  Counter& requests_;
  Counter& denied_;
};

}  // namespace edge::api
