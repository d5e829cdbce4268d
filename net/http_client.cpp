#include "net/http_client.h"

#include <fmt/core.h>

#include <utility>

#include "core/clock.h"
#include "net/http_channel.h"

namespace edge::net {
namespace {

constexpr std::size_t kMostResponseHeadBytes = 64 << 10;

[[noreturn]] void throwOutOfTime(const std::stop_token& stop) {
  throw HttpError(stop.stop_requested() ? "stopped" : "timed out");
}

std::string requestHeadBytes(const HttpClient::Request& request) {
  HttpHead head{.method = request.method, .target = request.url.target, .headers = request.headers};
  if (!head.headers.find("Host")) head.headers.add("Host", request.url.authority());
  if (!head.headers.find("User-Agent")) head.headers.add("User-Agent", "edge-agent");
  head.headers.remove("Transfer-Encoding");
  head.headers.remove("Content-Length");
  if (!request.body.empty() || (request.method != "GET" && request.method != "HEAD")) {
    head.headers.add("Content-Length", std::to_string(request.body.size()));
  }
  return serializeHttpHead(head);
}

}  // namespace

class HttpClient::Session {
 public:
  explicit Session(TlsSettings tls) : tls_(std::move(tls)) {}

  HttpHead& open(const Request& request, Time deadline, const std::stop_token& stop) {
    const std::string bytes = requestHeadBytes(request) + request.body;
    if (canReuseFor(request.url)) {
      try {
        return exchange(request, bytes, deadline, stop);
      } catch (const HttpError&) {
        // The server may have closed the idle connection just as the request left.
        const bool harmless = request.method == "GET" || request.method == "HEAD";
        if (!harmless || stop.stop_requested() || currentTime() >= deadline) throw;
      }
    }
    connect(request.url, deadline, stop);
    return exchange(request, bytes, deadline, stop);
  }

  std::optional<std::string> readBody(Time deadline, const std::stop_token& stop) {
    if (!parser_) return {};
    while (parser_->body().empty()) {
      if (parser_->isDone()) return {};
      if (!channel_.advance(*parser_, deadline, stop)) break;
    }
    return std::exchange(parser_->body(), {});
  }

  void close() {
    channel_.close();
    parser_.reset();
    reusable_ = false;
  }

 private:
  bool canReuseFor(const HttpUrl& url) {
    if (!reusable_ || !parser_->isDone() || !url.hasOriginOf(origin_)) return false;
    try {
      return !channel_.awaitInput(kLongAgo, {});
    } catch (const HttpError&) {
      return false;
    }
  }

  void connect(const HttpUrl& url, Time deadline, const std::stop_token& stop) {
    close();
    origin_ = url;
    try {
      channel_.connection().connect(url.address, deadline, stop);
      channel_.connection().detectDeadPeer();
      if (url.tls) channel_.connection().startTlsAsClient(tls_, deadline, stop);
    } catch (const TcpError& error) {
      throw HttpError(error.what());
    }
  }

  HttpHead& exchange(const Request& request, std::string_view bytes, Time deadline,
                     const std::stop_token& stop) {
    reusable_ = false;
    bool sent = true;
    try {
      channel_.write(bytes, deadline, stop);
    } catch (const HttpError&) {
      sent = false;  // A server that refuses a body may answer and hang up before it has all of it.
    }
    do {
      parser_.emplace(request.method == "HEAD" ? HttpParser::Expect::kResponseWithoutBody
                                               : HttpParser::Expect::kResponse,
                      kMostResponseHeadBytes);
      while (!parser_->hasHead()) {
        if (!channel_.advance(*parser_, deadline, stop)) throwOutOfTime(stop);
      }
    } while (parser_->head().status < 200);
    reusable_ = sent && parser_->head().keep_alive;
    return parser_->head();
  }

  TlsSettings tls_;
  HttpChannel channel_;
  HttpUrl origin_;
  /// Of the last response.
  std::optional<HttpParser> parser_;
  bool reusable_ = false;
};

HttpClient::HttpClient(TlsSettings tls, std::size_t most_body_bytes)
    : session_(std::make_unique<Session>(std::move(tls))), most_body_bytes_(most_body_bytes) {}

HttpClient::~HttpClient() = default;

HttpClient::Response HttpClient::send(const Request& request, Time deadline,
                                      const std::stop_token& stop) {
  Response response = open(request, deadline, stop);
  while (const auto piece = readBody(deadline, stop)) {
    if (piece->empty()) throwOutOfTime(stop);
    if (response.body.size() + piece->size() > most_body_bytes_) {
      close();
      throw HttpError(fmt::format("a response of more than {} bytes", most_body_bytes_));
    }
    response.body += *piece;
  }
  return response;
}

HttpClient::Response HttpClient::open(const Request& request, Time deadline,
                                      const std::stop_token& stop) {
  HttpHead& head = session_->open(request, deadline, stop);
  return {.status = head.status, .headers = std::move(head.headers)};
}

std::optional<std::string> HttpClient::readBody(Time deadline, const std::stop_token& stop) {
  return session_->readBody(deadline, stop);
}

void HttpClient::close() { session_->close(); }

}  // namespace edge::net
