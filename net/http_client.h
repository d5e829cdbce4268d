#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "core/time.h"
#include "net/http_message.h"
#include "net/http_url.h"
#include "net/tls_settings.h"

namespace edge::net {

/// A blocking HTTP/1.1 client for one thread. It keeps one connection, for as long as the server
/// does and requests go to the same origin. It follows no redirect and uses no proxy.
///
/// Each call throws HttpError when the exchange fails, runs past its deadline or is stopped. A
/// response of any status is no failure.
class HttpClient {
 public:
  struct Request {
    std::string method = "GET";
    HttpUrl url;
    /// Host and Content-Length are added.
    HttpHeaders headers;
    std::string body;
  };

  struct Response {
    int status = 0;
    HttpHeaders headers;
    std::string body;
  };

  /// `tls` is for `https://` URLs.
  explicit HttpClient(TlsSettings tls = {}, std::size_t most_body_bytes = 4 << 20);
  ~HttpClient();

  /// One whole exchange. A POST is never sent twice; after a failure it may or may not have
  /// arrived.
  Response send(const Request& request, Time deadline, const std::stop_token& stop);

  /// Gives the response without its body, which may be of any length and comes from readBody().
  Response open(const Request& request, Time deadline, const std::stop_token& stop);

  /// The next piece of that body: "" at the deadline or when stopped, and nothing after its end.
  std::optional<std::string> readBody(Time deadline, const std::stop_token& stop);

  void close();

 private:
  class Session;
  std::unique_ptr<Session> session_;
  std::size_t most_body_bytes_;
};

}  // namespace edge::net
