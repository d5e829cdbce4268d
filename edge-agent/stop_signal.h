#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>

#include "core/time.h"

namespace edge {

/// Turns SIGINT and SIGTERM into a stop request. Make it before any other thread starts, since
/// threads inherit its signal mask.
class StopSignal {
 public:
  enum class Hangup { kStops, kReloads };

  /// Also stops by itself after `limit`, if there is one.
  explicit StopSignal(std::optional<Duration> limit = std::nullopt, Hangup hangup = Hangup::kStops);
  ~StopSignal();

  std::stop_token token() const { return source_.get_token(); }

  /// With Hangup::kReloads: true once a SIGHUP has come since the last call, false at `done`.
  bool awaitHangup(const std::stop_token& done);

 private:
  void noteHangup();

  std::stop_source source_;
  std::mutex mutex_;
  std::condition_variable_any hung_up_;
  bool has_hangup_ = false;
  std::jthread waiter_;
};

}  // namespace edge
