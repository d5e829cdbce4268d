#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "net/http_server.h"

namespace edge::readers::messages {

/// One listening address, shared by the webhooks of this process that name it. It listens for as
/// long as one of them holds it. Safe for any thread.
class WebhookPort {
 public:
  /// One webhook. Its calls come on the server's threads, also just after remove().
  class Route {
   public:
    virtual ~Route() = default;
    /// As in HttpServerOptions.
    virtual std::optional<net::HttpResponse> screen(const net::HttpRequest& request) = 0;
    virtual net::HttpResponse take(const net::HttpRequest& request) = 0;
    virtual void noteRefusal(const char* reason, const std::string& why) = 0;
  };

  /// Each gives equal text for two that the port takes to be the same.
  static std::string filesOf(const std::optional<net::TlsSettings>& tls);
  static std::string_view withoutLastSlash(std::string_view path);

  /// Throws Error if it cannot listen, or already does so with other settings for TLS.
  static std::shared_ptr<WebhookPort> open(const net::TcpAddress& address,
                                           const std::optional<net::TlsSettings>& tls);

  /// Use open().
  WebhookPort(const net::TcpAddress& address, const std::optional<net::TlsSettings>& tls);

  /// Throws Error if the path is taken.
  void add(const std::string& path, std::shared_ptr<Route> route);
  void remove(const std::string& path);

 private:
  std::shared_ptr<Route> find(std::string_view path);
  std::optional<net::HttpResponse> screen(const net::HttpRequest& request);
  void noteRefusal(const net::HttpRequest& request, int status, std::string_view why);

  std::string tls_files_;
  std::mutex mutex_;
  /// A path that was removed stays, without a route, so that its device is told to try again.
  std::map<std::string, std::shared_ptr<Route>, std::less<>> routes_;
  net::HttpServer server_;
};

}  // namespace edge::readers::messages
