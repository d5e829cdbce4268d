#pragma once

#include <optional>
#include <stop_token>
#include <thread>

#include "core/time.h"

namespace edge {

/// Turns SIGINT and SIGTERM into a stop request. Make it before any other thread starts, since
/// threads inherit its signal mask.
class StopSignal {
 public:
  /// Also stops by itself after `limit`, if there is one.
  explicit StopSignal(std::optional<Duration> limit = std::nullopt);
  ~StopSignal();

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::jthread waiter_;
};

}  // namespace edge
