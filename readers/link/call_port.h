#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "net/tcp.h"

namespace edge::readers::link {

/// One listening address, shared by the readers that dial in there. The caller's IP address tells
/// whose call it is. Get one from sharedPort(). Safe for any thread.
class CallPort {
 public:
  /// One reader. Its calls come on the port's thread, and none after remove().
  class Line {
   public:
    virtual ~Line() = default;
    virtual bool expects(const std::string& host) const = 0;
    /// A call that no line expects is given to the first, to be refused.
    virtual void take(std::unique_ptr<net::TcpConnection> connection) = 0;
    virtual void noteTrouble(std::string_view why) = 0;
  };

  /// Throws net::ChannelError if it cannot listen.
  explicit CallPort(const net::TcpAddress& address);

  std::uint16_t number() const { return listener_.port(); }
  void add(Line& line);
  void remove(Line& line);

 private:
  void answerCalls(const std::stop_token& stop);
  void putThrough(std::unique_ptr<net::TcpConnection> connection);

  net::TcpListener listener_;
  std::mutex mutex_;
  std::vector<Line*> lines_;
  /// From the first add(), so that no call is answered before anybody can take it.
  std::jthread answering_;
};

}  // namespace edge::readers::link
