#pragma once

#include <atomic>
#include <stop_token>

#include "net/http_channel.h"
#include "net/http_server.h"

namespace edge::net {

/// The server's side of one connection. For HttpServer only.
class HttpConversation final : private HttpStream {
 public:
  HttpConversation(const HttpServerOptions& options, const HttpServer::Handler& handler)
      : options_(options), handler_(handler) {}

  TcpConnection& connection() { return channel_.connection(); }

  /// Answers requests until the connection ends or `stop` is requested.
  void run(std::stop_token stop);
  /// Instead of run(): says that the server is full, without waiting.
  void turnAway();

  /// Since when it has waited for a request; kNever while it has one. For any thread.
  Time idleSince() const { return idle_since_; }
  /// True if it is idle, and then it takes no further request. For any thread.
  bool retireIfIdle();

 private:
  void shakeHands(Time deadline);
  bool awaitRequest(bool first);
  /// False when the connection is not to be used again.
  bool serveOne();
  void readHead(HttpParser& parser, HttpRequest& request);
  void readBody(HttpParser& parser, HttpRequest& request);
  bool respond(HttpResponse response, const HttpHead& asked, bool keep_alive);
  void linger();

  bool write(std::string_view bytes) override;
  bool staysOpenFor(Duration duration) override;
  void send(std::string_view bytes);

  const HttpServerOptions& options_;
  const HttpServer::Handler& handler_;
  HttpChannel channel_;
  std::stop_token stop_;
  std::atomic<Time> idle_since_{kNever};
  bool chunked_ = false;
  bool stream_broken_ = false;
};

}  // namespace edge::net
