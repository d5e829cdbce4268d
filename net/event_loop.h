#pragma once

#include <boost/asio/buffer.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <tuple>
#include <utility>

#include "core/clock.h"

/// Asio is slow to compile, so only the .cpp files of this folder include this.
namespace edge::net {

namespace asio = boost::asio;
using AsioError = boost::system::error_code;

/// Capped, so that kNever does not overflow a clock that counts nanoseconds.
inline Duration timeLeft(Time deadline) {
  return std::clamp<Duration>(deadline - currentTime(), 0us, 24h);
}

/// Turns one asynchronous operation at a time into a blocking call.
class EventLoop {
 public:
  struct Outcome {
    AsioError error;
    std::size_t bytes = 0;
  };

  asio::io_context& context() { return context_; }

  /// The completion handler for the operation that finish() will wait for.
  auto handler() {
    return [this](const AsioError& error, std::size_t bytes = 0) { outcome_ = {error, bytes}; };
  }

  /// Waits for the operation. It is cancelled at the deadline, or once `give_up` says so.
  template <typename Socket, typename Predicate>
  Outcome finish(Socket& socket, Time deadline, Predicate give_up) {
    context_.restart();
    context_.poll();
    while (!outcome_ && !give_up() && currentTime() < deadline) {
      context_.run_one_for(timeLeft(deadline));
    }
    while (!outcome_) {
      AsioError ignored;
      std::ignore = socket.cancel(ignored);
      context_.run_one();
    }
    return *std::exchange(outcome_, std::nullopt);
  }

  template <typename Socket>
  Outcome finishOrStop(Socket& socket, Time deadline, const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [this] { nudge(); });
    return finish(socket, deadline, [&] { return stop.stop_requested(); });
  }

  /// These three do what Channel's do, but give the error.
  template <typename Stream>
  Outcome read(Stream& stream, std::span<std::uint8_t> buffer, Time deadline) {
    stream.async_read_some(asio::buffer(buffer.data(), buffer.size()), handler());
    Outcome outcome =
        finish(stream.lowest_layer(), deadline, [this] { return woken_.exchange(false); });
    if (outcome.error == asio::error::operation_aborted) outcome.error = {};
    return outcome;
  }

  template <typename Stream>
  AsioError write(Stream& stream, std::span<const std::uint8_t> bytes, Time deadline,
                  const std::stop_token& stop) {
    while (!bytes.empty()) {
      stream.async_write_some(asio::buffer(bytes.data(), bytes.size()), handler());
      const auto [error, written] = finishOrStop(stream.lowest_layer(), deadline, stop);
      if (error) return error;
      bytes = bytes.subspan(written);
    }
    return {};
  }

  void wake() {
    if (!woken_.exchange(true)) nudge();
  }

 private:
  /// Makes finish() ask `give_up` again. For any thread.
  void nudge() {
    asio::post(context_, [] {});
  }

  asio::io_context context_{1};
  std::optional<Outcome> outcome_;
  std::atomic<bool> woken_{false};
};

}  // namespace edge::net
