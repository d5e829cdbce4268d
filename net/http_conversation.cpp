#include "net/http_conversation.h"

#include <fmt/core.h>

#include <utility>

#include "core/clock.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "net/http_url.h"

namespace edge::net {
namespace {

/// Closing with unread input resets the connection, and the client would lose the answer.
constexpr Duration kLingerTime = 1s;

/// What a handler throws must not be taken for a fault of the connection.
template <typename Function>
auto callHandler(const Function& function, const HttpRequest& request)
    -> decltype(function(request)) {
  try {
    return function(request);
  } catch (const std::exception& error) {
    log::error("could not answer {} {}: {}", request.method, quote(request.path), error.what());
    return HttpResponse::text(500, "internal error");
  }
}

}  // namespace

void HttpConversation::run(std::stop_token stop) {
  stop_ = std::move(stop);
  try {
    bool first = true;
    while (awaitRequest(first) && serveOne()) first = false;
  } catch (const HttpError& error) {
    log::debug("an HTTP client left: {}", error.what());
  } catch (const std::exception& error) {
    log::error("an HTTP response broke off: {}", error.what());
  }
  channel_.close();
}

void HttpConversation::turnAway() {
  std::stop_source no_waiting;
  no_waiting.request_stop();
  stop_ = no_waiting.get_token();
  HttpResponse response = HttpResponse::text(503, "too many connections");
  response.headers.add("Retry-After", "1");
  try {
    if (!options_.tls) respond(std::move(response), {}, false);
  } catch (const HttpError& error) {
    log::debug("an HTTP client left: {}", error.what());
  }
  channel_.close();
}

bool HttpConversation::retireIfIdle() {
  Time since = idle_since_;
  return since != kNever && idle_since_.compare_exchange_strong(since, kNever);
}

void HttpConversation::shakeHands(Time deadline) {
  try {
    connection().startTlsAsServer(*options_.tls, deadline, stop_);
  } catch (const TcpError& error) {
    if (options_.on_refusal && !stop_.stop_requested()) {
      options_.on_refusal({.peer = connection().peer()}, 400, error.what());
    }
    throw HttpError(error.what());
  }
}

bool HttpConversation::awaitRequest(bool first) {
  const Time now = currentTime();
  const Time deadline = now + (first ? options_.read_timeout : options_.idle_timeout);
  idle_since_ = now;
  if (first && options_.tls) shakeHands(deadline);
  const bool arrived = channel_.awaitInput(deadline, stop_);
  const bool retired = idle_since_.exchange(kNever) == kNever;
  return arrived && !retired && !stop_.stop_requested();
}

bool HttpConversation::serveOne() {
  HttpParser parser(HttpParser::Expect::kRequest, options_.most_head_bytes);
  HttpRequest request{.peer = connection().peer(), .stop = stop_};
  std::optional<HttpResponse> response;
  try {
    readHead(parser, request);
    if (options_.screen) response = callHandler(options_.screen, request);
    if (!response) readBody(parser, request);
  } catch (const HttpRefusal& refusal) {
    if (stop_.stop_requested()) return false;
    if (options_.on_refusal) options_.on_refusal(request, refusal.status(), refusal.what());
    respond(HttpResponse::text(refusal.status(), refusal.what()), parser.head(), false);
    linger();
    return false;
  }
  if (!response) response = callHandler(handler_, request);
  const HttpHead& asked = parser.head();
  const bool keep_alive = parser.isDone() && asked.keep_alive && !asked.is_http_1_0;
  const bool goes_on = respond(std::move(*response), asked, keep_alive);
  if (!parser.isDone()) linger();
  return goes_on;
}

void HttpConversation::readHead(HttpParser& parser, HttpRequest& request) {
  const Time deadline = currentTime() + options_.read_timeout;
  while (!parser.hasHead()) {
    if (!channel_.advance(parser, deadline, stop_)) throw HttpRefusal(408, "headers too slow");
  }
  auto target = HttpTarget::decode(parser.head().target);
  if (!target) throw HttpRefusal(400, "not a valid path");
  request.method = parser.head().method;
  request.path = std::move(target->path);
  request.query = std::move(target->query);
  request.headers = std::move(parser.head().headers);
}

void HttpConversation::readBody(HttpParser& parser, HttpRequest& request) {
  const auto check_size = [this](std::uint64_t size) {
    if (size <= options_.most_body_bytes) return;
    throw HttpRefusal(413, fmt::format("a body of more than {} bytes", options_.most_body_bytes));
  };
  check_size(parser.head().content_length.value_or(0));
  const bool awaits_consent =
      equalsIgnoringCase(request.headers.find("Expect").value_or(""), "100-continue");
  if (awaits_consent && !parser.isDone() && !parser.head().is_http_1_0) {
    send(serializeHttpHead({.status = 100}));
  }
  const Time deadline = currentTime() + options_.read_timeout;
  while (!parser.isDone()) {
    if (!channel_.advance(parser, deadline, stop_)) throw HttpRefusal(408, "body too slow");
    check_size(parser.body().size());
  }
  request.body = std::move(parser.body());
}

bool HttpConversation::respond(HttpResponse response, const HttpHead& asked, bool keep_alive) {
  HttpHead head{.status = response.status, .headers = std::move(response.headers)};
  const bool may_have_body = head.status != 204 && head.status != 304;
  const bool sends_body = may_have_body && asked.method != "HEAD";
  keep_alive = keep_alive && !response.stream;
  chunked_ = response.stream && !asked.is_http_1_0;
  head.headers.remove("Content-Length");
  head.headers.remove("Transfer-Encoding");
  if (may_have_body && chunked_) head.headers.add("Transfer-Encoding", "chunked");
  if (may_have_body && !response.stream) {
    head.headers.add("Content-Length", std::to_string(response.body.size()));
  }
  if (!keep_alive) head.headers.set("Connection", "close");

  std::string bytes = serializeHttpHead(head);
  if (sends_body && !response.stream) bytes += response.body;
  send(bytes);
  if (sends_body && response.stream) {
    response.stream(*this);
    if (chunked_ && !stream_broken_) send("0\r\n\r\n");
  }
  return keep_alive;
}

void HttpConversation::linger() { staysOpenFor(kLingerTime); }

bool HttpConversation::write(std::string_view bytes) {
  if (stream_broken_ || stop_.stop_requested()) return false;
  if (bytes.empty()) return true;  // An empty chunk would end the body.
  try {
    send(chunked_ ? fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes) : bytes);
  } catch (const HttpError&) {
    stream_broken_ = true;
  }
  return !stream_broken_;
}

bool HttpConversation::staysOpenFor(Duration duration) {
  const Time deadline = currentTime() + duration;
  try {
    do {
      channel_.discardInput();
    } while (!stream_broken_ && channel_.awaitInput(deadline, stop_) && currentTime() < deadline);
  } catch (const HttpError&) {
    stream_broken_ = true;
  }
  return !stream_broken_ && !stop_.stop_requested();
}

void HttpConversation::send(std::string_view bytes) {
  channel_.write(bytes, currentTime() + options_.write_timeout, stop_);
}

}  // namespace edge::net
