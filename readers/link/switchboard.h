#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "net/tcp.h"
#include "readers/link/call_port.h"
#include "readers/link/conversation.h"
#include "readers/link/endpoint.h"
#include "readers/reporter.h"

namespace edge::readers::link {

/// An open channel, and what has been read from it already.
struct Connection {
  std::unique_ptr<net::Channel> channel;
  Bytes opening;
};

/// Takes one reader's calls. Each caller shows on a thread of its own that it is the device, so
/// none that is slow or silent keeps the real one out. The rest are counted as
/// `refused_connection`.
class Switchboard final : private CallPort::Line {
 public:
  /// `listen` and `introduction` outlive it. `on_device` is called, on any thread, when
  /// hasDevice() becomes true. Throws net::ChannelError if it cannot listen.
  Switchboard(const Listen& listen, const Introduction& introduction, Reporter reporter,
              std::function<void()> on_device);
  ~Switchboard() override;

  net::TcpAddress address() const { return {listen_.address.host, port_->number()}; }

  /// True if a caller that has shown itself to be a device is waiting.
  bool hasDevice();

  /// Waits for the first such caller or, if devices may be silent, for any. Nothing when stopped.
  std::optional<Connection> next(const std::stop_token& stop);

 private:
  enum class Stage { kRinging, kConnected, kRecognised, kRefused };
  struct Caller {
    std::unique_ptr<net::TcpConnection> connection;
    Time since;
    Bytes opening;
    Stage stage = Stage::kRinging;
    std::jthread thread;
  };
  using Callers = std::list<Caller>;

  bool expects(const std::string& host) const override;
  void take(std::unique_ptr<net::TcpConnection> connection) override;
  void noteTrouble(std::string_view why) override;

  void makeRoom(const std::stop_token& stop);
  void vet(Caller& caller, const std::stop_token& stop);
  bool awaitIntroduction(Caller& caller, const std::stop_token& stop);
  void advance(Caller& caller, Stage stage);
  /// These need the mutex.
  Callers::iterator firstAt(Stage stage);
  void countRefusal(const net::TcpConnection& connection, std::string_view reason);

  const Listen& listen_;
  const Introduction& introduction_;
  std::function<void()> on_device_;
  std::shared_ptr<CallPort> port_;
  /// Ends a take() that waits for room.
  std::stop_source closing_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Reporter reporter_;
  /// Oldest first. One is taken out before its thread is joined, as that thread takes the mutex.
  Callers callers_;
};

}  // namespace edge::readers::link
