#include "net/http_codec.h"

#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/serializer.hpp>
#include <fmt/core.h>

#include <limits>

#include "core/error.h"
#include "core/text.h"

namespace edge::net {
namespace {

namespace http = boost::beast::http;
using BeastError = boost::beast::error_code;
using BeastText = boost::beast::string_view;

template <bool IsRequest>
std::string serializeWithBeast(http::message<IsRequest, http::empty_body>& message,
                               const HttpHeaders& headers) {
  for (const auto& [name, value] : headers) message.insert(name, value);
  http::serializer<IsRequest, http::empty_body> serializer(message);
  serializer.split(true);
  std::string bytes;
  BeastError never_set;
  serializer.next(never_set, [&](BeastError&, const auto& buffers) {
    bytes = boost::beast::buffers_to_string(buffers);
  });
  return bytes;
}

}  // namespace

std::string serializeHttpHead(const HttpHead& head) {
  if (head.method.empty()) {
    http::response<http::empty_body> response;
    response.result(static_cast<unsigned>(head.status));
    return serializeWithBeast(response, head.headers);
  }
  if (!isHttpToken(head.method)) throw Error(fmt::format("{} is no method", quote(head.method)));
  for (const char character : head.target) {
    if (static_cast<unsigned char>(character) <= ' ') throw Error("a URL cannot hold white space");
  }
  http::request<http::empty_body> request;
  request.method_string(head.method);
  request.target(head.target);
  return serializeWithBeast(request, head.headers);
}

/// Hides that Beast's parsers of requests and of responses are two types.
class HttpParser::Events {
 public:
  virtual ~Events() = default;
  virtual std::size_t feed(std::string_view input, BeastError& error) = 0;
  virtual bool feedEnd() = 0;

  HttpHead head;
  std::string body;
  bool has_head = false;
  bool done = false;
  std::size_t most_head_bytes = 0;
  std::size_t head_bytes = 0;
};

template <bool IsRequest>
class HttpParser::Beast final : public Events, private http::basic_parser<IsRequest> {
 public:
  explicit Beast(bool without_body) {
    // Beast counts a head anew with each piece that arrives, so the limits are kept outside it.
    this->header_limit(std::numeric_limits<std::uint32_t>::max());
    this->body_limit(std::numeric_limits<std::uint64_t>::max());
    this->skip(without_body);
  }

  std::size_t feed(std::string_view input, BeastError& error) override {
    const std::size_t used = this->put(boost::asio::buffer(input.data(), input.size()), error);
    if (!has_head && this->is_header_done()) {
      has_head = true;
      head.keep_alive = this->keep_alive();
      if (const auto length = this->content_length()) head.content_length = *length;
    }
    done = this->is_done();
    return used;
  }

  bool feedEnd() override {
    BeastError error;
    if (has_head && !done) this->put_eof(error);
    done = has_head && !error;
    return done;
  }

 private:
  void on_request_impl(http::verb /*verb*/, BeastText method, BeastText target, int version,
                       BeastError& /*error*/) override {
    head.method = method;
    head.target = target;
    head.is_http_1_0 = version == 10;
  }
  void on_response_impl(int status, BeastText /*reason*/, int /*version*/,
                        BeastError& /*error*/) override {
    head.status = status;
  }
  void on_field_impl(http::field /*field*/, BeastText name, BeastText value,
                     BeastError& error) override {
    if (has_head) return;  // A trailer must not pass for a header.
    try {
      head.headers.add(name, value);
    } catch (const Error&) {
      error = http::error::bad_field;
    }
  }
  void on_header_impl(BeastError& error) override {
    // Beast would take such a request to have no body, and its body for the next request.
    const auto coding = head.headers.find("Transfer-Encoding");
    if (coding && !equalsIgnoringCase(*coding, "chunked")) {
      error = http::error::bad_transfer_encoding;
    }
  }
  std::size_t on_body_impl(BeastText piece, BeastError& /*error*/) override {
    body.append(piece.data(), piece.size());
    return piece.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, BeastText piece,
                                 BeastError& error) override {
    return on_body_impl(piece, error);
  }
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/,
                         BeastError& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, BeastText /*extensions*/,
                            BeastError& /*error*/) override {}
  void on_finish_impl(BeastError& /*error*/) override {}
};

HttpParser::HttpParser(Expect expect, std::size_t most_head_bytes) {
  if (expect == Expect::kRequest) {
    events_ = std::make_unique<Beast<true>>(false);
  } else {
    events_ = std::make_unique<Beast<false>>(expect == Expect::kResponseWithoutBody);
  }
  events_->most_head_bytes = most_head_bytes;
}

HttpParser::~HttpParser() = default;

void HttpParser::parse(std::string& input) {
  const bool in_head = !hasHead();
  std::size_t used = 0;
  BeastError error;
  while (!error && used < input.size() && !isDone() && hasHead() != in_head) {
    used += events_->feed(std::string_view(input).substr(used), error);
  }
  input.erase(0, used);
  if (error && error != http::error::need_more) {
    throw HttpRefusal(400, fmt::format("not valid HTTP: {}", error.message()));
  }
  if (in_head) events_->head_bytes += used;
  // What Beast leaves is an unfinished line: of the head, of a chunk's size or of a trailer.
  const std::size_t unfinished = error ? input.size() : 0;
  if ((in_head ? events_->head_bytes : 0) + unfinished > events_->most_head_bytes) {
    throw HttpRefusal(431, fmt::format("headers of more than {} bytes", events_->most_head_bytes));
  }
}

bool HttpParser::endInput() { return events_->feedEnd(); }
bool HttpParser::hasHead() const { return events_->has_head; }
bool HttpParser::isDone() const { return events_->done; }
HttpHead& HttpParser::head() { return events_->head; }
std::string& HttpParser::body() { return events_->body; }

}  // namespace edge::net
