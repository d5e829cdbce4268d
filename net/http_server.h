#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/time.h"
#include "net/http_message.h"
#include "net/tcp_address.h"
#include "net/tls_settings.h"

namespace edge::net {

struct HttpRequest {
  std::string method;
  /// These two are decoded. They hold no NUL but any other byte, and ".." is left as it is.
  std::string path;
  std::map<std::string, std::string, std::less<>> query;
  HttpHeaders headers;
  std::string body;
  TcpAddress peer;
  /// Requested when the server stops. A handler that waits must heed it.
  std::stop_token stop;
};

/// The body of a long response. Once a call gives false the client has left, has not read for
/// `write_timeout`, or the server is stopping.
class HttpStream {
 public:
  virtual ~HttpStream() = default;
  virtual bool write(std::string_view bytes) = 0;
  /// Waits, watching the connection. Zero only looks.
  virtual bool staysOpenFor(Duration duration) = 0;
};

struct HttpResponse {
  int status = 200;
  /// The fields that frame the body are added.
  HttpHeaders headers;
  std::string body;
  /// If set, it writes the body instead, on the connection's thread, which ends when it returns.
  std::function<void(HttpStream&)> stream;

  /// One line of plain text.
  static HttpResponse text(int status, std::string_view line);
};

/// One server-sent event. Lines in `data` stay data; `name` is one line, or empty.
std::string serverSentEvent(std::string_view name, std::string_view data);

struct HttpServerOptions {
  TcpAddress address{"127.0.0.1", 0};
  std::optional<TlsSettings> tls;
  /// One more takes the place of the longest idle, or is turned away with 503 if none is idle.
  std::size_t most_connections = 32;
  std::size_t most_head_bytes = 16 << 10;
  std::size_t most_body_bytes = 1 << 20;
  /// For a handshake, for a request's head, and again for its body.
  Duration read_timeout = 10s;
  Duration write_timeout = 10s;
  /// Between the requests of one connection.
  Duration idle_timeout = 60s;

  /// Sees each request before its body is read. A response from it is the answer, so that a
  /// stranger or a wrong path costs nothing.
  std::function<std::optional<HttpResponse>(const HttpRequest&)> screen;
  /// Told of each request that the server refused by itself, as too large, too slow or not HTTP.
  /// The request has as much as was understood.
  std::function<void(const HttpRequest&, int status, std::string_view why)> on_refusal;
};

/// A blocking HTTP/1.1 server with a thread for each connection. The handler and the functions in
/// the options run on those threads, several at once. An exception from one is logged and gives
/// 500.
class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  /// Serves from now on. Throws HttpError if it cannot listen, and Error for a bad file for TLS.
  HttpServer(HttpServerOptions options, Handler handler);
  /// Cuts every wait short, and waits for the handlers that are running.
  ~HttpServer();

  std::uint16_t port() const;

 private:
  class Acceptor;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace edge::net
