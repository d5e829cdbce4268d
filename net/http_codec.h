#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "net/http_message.h"

/// HTTP/1.1 messages to and from bytes, for the client and the server. The one user of Beast.
namespace edge::net {

/// What came is not HTTP, or is past a limit. `status` is a server's answer to it.
class HttpRefusal : public HttpError {
 public:
  HttpRefusal(int status, const std::string& what) : HttpError(what), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

/// All of a request or a response that comes before its body.
struct HttpHead {
  std::string method;
  std::string target;
  int status = 0;
  bool is_http_1_0 = false;
  HttpHeaders headers;
  /// These two are found by the parser. For writing, put them in `headers`.
  bool keep_alive = false;
  std::optional<std::uint64_t> content_length;
};

/// The bytes of a request's head if it has a method, else of a response's. Throws Error.
std::string serializeHttpHead(const HttpHead& head);

/// Parses one message.
class HttpParser {
 public:
  enum class Expect { kRequest, kResponse, kResponseWithoutBody };

  HttpParser(Expect expect, std::size_t most_head_bytes);
  ~HttpParser();

  /// Takes what it can off the front of `input`, pausing once at the end of the head. Throws
  /// HttpRefusal.
  void parse(std::string& input);
  /// The peer has closed, which ends a body of no stated length. False if it cut the message short.
  bool endInput();

  bool hasHead() const;
  bool isDone() const;
  HttpHead& head();
  /// What has come of the body, without its chunk framing. The caller may empty it.
  std::string& body();

 private:
  class Events;
  template <bool IsRequest>
  class Beast;
  std::unique_ptr<Events> events_;
};

}  // namespace edge::net
