#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/time.h"
#include "readers/driver.h"

namespace edge::readers::link {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

/// Our side of one connection to a device. It owns no socket and reads no clock: bytes and times go
/// in, bytes come out, and observations go to the Reporter that it was made with.
class Conversation {
 public:
  virtual ~Conversation() = default;

  /// Takes what has arrived, if anything, and does what is due. Call it at the start and by
  /// deadline(), and take the Reporter's report after each call.
  virtual void receive(ByteView bytes, Time now) = 0;
  virtual Time deadline() const = 0;

  /// The bytes to send.
  virtual Bytes takeOutput() = 0;

  virtual bool acceptsOutputs() const = 0;
  virtual void setOutput(std::uint16_t port, bool state) = 0;

  /// Why the connection must be closed, once it must.
  virtual const std::optional<std::string>& failure() const = 0;

  /// From when the device has been quiet for so long that another caller may take its place.
  virtual Time yieldsAt() const = 0;

  /// The agent is stopping. Gives how long to wait for failure(), which then means "done".
  virtual Duration close() = 0;

  /// The connection has ended, for `cause`. Saves what it can of a frame that was left open, and
  /// reports the reader as down.
  virtual void onClosed(const std::string& cause, Time now) = 0;

  virtual std::vector<Fact> describe() const = 0;
};

/// How a device that dials in is told from anything else that finds the port.
struct Introduction {
  /// Sent first, to a device that only answers.
  Bytes hail;
  /// True if these first bytes show the caller to be such a device. For any thread.
  std::function<bool(ByteView)> recognises;
  /// The device may say nothing for hours, as a scanner does.
  bool may_be_silent = false;
};

}  // namespace edge::readers::link
