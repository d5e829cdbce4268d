#pragma once

#include <string>
#include <vector>

#include "edge-agent/api/route.h"
#include "edge-agent/config/http_settings.h"

namespace edge::api {

/// Decides who may ask what. Any thread may use it.
class Guard {
 public:
  explicit Guard(HttpSettings settings);

  /// Throws a Refusal for a request that another web page has made a browser send.
  void checkSender(const net::HttpRequest& request) const;

  /// The most that the request's token, or its lack of one, allows. The tokens are read anew.
  Access allowed(const net::HttpRequest& request) const;
  /// Throws a Refusal unless that is enough.
  void demand(Access needed, const net::HttpRequest& request) const;

  bool allowsChanges() const { return settings_.admin_token.has_value(); }

 private:
  bool isOurHost(std::string_view authority) const;

  HttpSettings settings_;
  std::vector<std::string> names_;
};

/// Keeps a browser from framing the response, guessing its type, or running anything from
/// elsewhere in it.
void addSecurityHeaders(net::HttpHeaders& headers);

}  // namespace edge::api
