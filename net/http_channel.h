#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "net/http_codec.h"
#include "net/tcp.h"

namespace edge::net {

/// A connection and the bytes that it has given but no parser has taken. For the HTTP client and
/// server only. Its calls throw HttpError.
class HttpChannel {
 public:
  TcpConnection& connection() { return connection_; }

  /// Moves `parser` on, reading once if it has to. False at the deadline and when stopped, even if
  /// bytes keep coming.
  bool advance(HttpParser& parser, Time deadline, const std::stop_token& stop);

  /// Waits for bytes that no parser has taken. False at the deadline and when stopped.
  bool awaitInput(Time deadline, const std::stop_token& stop);
  void discardInput() { input_.clear(); }

  void write(std::string_view bytes, Time deadline, const std::stop_token& stop);
  void close();

 private:
  /// Throws TcpError.
  bool readMore(Time deadline, const std::stop_token& stop);

  TcpConnection connection_;
  std::string input_;
};

}  // namespace edge::net
