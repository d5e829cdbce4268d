#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <stop_token>

#include "core/time.h"

namespace edge::net {

/// what() is a short phrase, such as "connection refused".
class ChannelError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bytes to and from one peer. Every wait has a deadline, on currentTime(), and can be cut short.
/// It belongs to one thread at a time, but for wake().
class Channel {
 public:
  virtual ~Channel() = default;

  /// Gives what has arrived, even after the deadline; else waits for it. Zero means that the
  /// deadline came or that wake() was called. Throws ChannelError once the peer has gone.
  virtual std::size_t read(std::span<std::uint8_t> buffer, Time deadline) = 0;

  /// Writes all of it, or throws ChannelError. Bytes that need no wait are written even when
  /// stopped.
  virtual void write(std::span<const std::uint8_t> bytes, Time deadline,
                     const std::stop_token& stop) = 0;

  /// Makes the read() that is waiting, or else the next that would, return. For any thread.
  virtual void wake() = 0;

  virtual void close() = 0;
};

}  // namespace edge::net
