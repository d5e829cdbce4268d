#include "readers/llrp/llrp_driver.h"

#include <fmt/core.h>

#include <condition_variable>
#include <map>
#include <mutex>

#include "core/backoff.h"
#include "core/clock.h"
#include "net/tcp.h"
#include "readers/llrp/session.h"

namespace edge::readers::llrp {
namespace {

constexpr Duration kConnectTimeout = 5s;
constexpr Duration kShortestBackoff = 250ms;
/// Short, because a reader that is back is missing trucks until we are.
constexpr Duration kLongestBackoff = 5s;
/// How long a stop waits for the reader to say goodbye.
constexpr Duration kCloseTimeout = 300ms;
/// About a thousand reads: enough to make a Report's cost vanish, and few enough to stay in cache.
constexpr std::size_t kSocketReadBytes = 64 << 10;

/// The socket and the clock that a Session lacks.
class LlrpDriver final : public Driver {
 public:
  LlrpDriver(const Setting& table, ReaderId id, Counters& counters)
      : options_(Options::parse(table)), reporter_(table.name(), id, counters) {}

  void run(const ReportSink& sink, std::stop_token stop) override {
    const std::stop_callback on_stop(stop, [this] { connection_.wake(); });
    const auto seed = static_cast<std::uint64_t>(currentTime().time_since_epoch().count());
    Backoff backoff(kShortestBackoff, kLongestBackoff, seed);
    while (!stop.stop_requested()) {
      const Duration lasted = dial(stop) ? converse(sink, stop) : Duration();
      deliver(sink);
      pause(backoff.after(lasted), stop);
    }
  }

  void setOutput(std::uint16_t port, bool state) override {
    {
      const std::scoped_lock lock(outputs_mutex_);
      outputs_[port] = {.state = state, .sent = false};
    }
    connection_.wake();
  }

  std::vector<Fact> describe() const override {
    return session_ ? session_->describe() : std::vector<Fact>();
  }

 private:
  struct Output {
    bool state;
    bool sent;
  };

  bool dial(const std::stop_token& stop) {
    try {
      connection_.connect(options_.address, currentTime() + kConnectTimeout, stop);
      return true;
    } catch (const net::TcpError& error) {
      if (stop.stop_requested()) return false;
      reporter_.setState(
          currentTime(), Health::kDown,
          fmt::format("cannot connect to {}: {}", options_.address.text(), error.what()));
      return false;
    }
  }

  /// Runs one connection to its end, and gives how long it lasted.
  Duration converse(const ReportSink& sink, const std::stop_token& stop) {
    const Time connected = currentTime();
    session_.emplace(options_, reporter_, connected);
    write_failed_at_ = kNever;
    forgetOutputsSent();
    try {
      while (!stop.stop_requested() && !session_->failure()) turn(sink, kNever, stop);
      if (session_->failure()) {
        session_->onClosed(*session_->failure(), currentTime());
      } else {
        sayGoodbye(sink, stop);
      }
    } catch (const net::TcpError& error) {
      if (!stop.stop_requested()) session_->onClosed(error.what(), currentTime());
    }
    connection_.close();
    return currentTime() - connected;
  }

  void sayGoodbye(const ReportSink& sink, const std::stop_token& stop) {
    sendOutputs();
    session_->close();
    write(stop);
    const Time deadline = currentTime() + kCloseTimeout;
    while (!session_->failure() && currentTime() < deadline) turn(sink, deadline, stop);
  }

  void turn(const ReportSink& sink, Time deadline, const std::stop_token& stop) {
    const std::size_t size = connection_.read(buffer_, std::min(deadline, session_->deadline()));
    session_->receive(ByteView(buffer_).first(size), currentTime());
    sendOutputs();
    write(stop);
    deliver(sink);
    if (currentTime() - write_failed_at_ > options_.timeout) {
      throw net::TcpError("it does not take what we send");
    }
  }

  /// After a failed write the connection is kept a little longer, since a peer that has hung up
  /// may have left reads in the socket.
  void write(const std::stop_token& stop) {
    const Bytes output = session_->takeOutput();
    if (write_failed_at_ != kNever) return;
    try {
      connection_.write(output, currentTime() + options_.timeout, stop);
    } catch (const net::TcpError&) {
      write_failed_at_ = currentTime();
    }
  }

  void deliver(const ReportSink& sink) {
    if (std::optional<Report> report = reporter_.take(currentTime())) sink(std::move(*report));
  }

  void sendOutputs() {
    if (!session_->acceptsOutputs()) return;
    const std::scoped_lock lock(outputs_mutex_);
    for (auto& [port, output] : outputs_) {
      if (!std::exchange(output.sent, true)) session_->setOutput(port, output.state);
    }
  }

  void forgetOutputsSent() {
    const std::scoped_lock lock(outputs_mutex_);
    for (auto& [port, output] : outputs_) output.sent = false;
  }

  static void pause(Duration duration, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  }

  const Options options_;
  Reporter reporter_;
  net::TcpConnection connection_;
  Bytes buffer_ = Bytes(kSocketReadBytes);
  std::optional<Session> session_;
  Time write_failed_at_ = kNever;

  std::mutex outputs_mutex_;
  std::map<std::uint16_t, Output> outputs_;
};

}  // namespace

std::unique_ptr<Driver> makeLlrpDriver(const Setting& table, ReaderId id, Counters& counters) {
  return std::make_unique<LlrpDriver>(table, id, counters);
}

}  // namespace edge::readers::llrp
