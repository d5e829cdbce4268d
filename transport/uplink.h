#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/settings.h"
#include "transport/command.h"
#include "transport/feed.h"

namespace edge::transport {

/// One destination for the outbox. A new type is a folder here and a line in uplink.cpp.
class Uplink {
 public:
  struct Context {
    std::string agent_id;
    /// Empty when the agent takes no commands.
    CommandSink on_command;
  };

  /// A failure after which the receiver asked to be left alone for a while.
  struct Busy : Error {
    Busy(const std::string& message, Duration asked) : Error(message), pause(asked) {}
    Duration pause;
  };

  /// What every uplink's table may hold besides its own keys.
  static constexpr std::array<std::string_view, 3> kCommonKeys{"type", "rules", "kinds"};

  virtual ~Uplink() = default;

  /// For the log and the status. It holds no secret.
  virtual std::string destination() const = 0;

  virtual bool carries(Message::Type type) const = 0;

  /// Throws Error for what no retry will mend, such as a missing certificate. It reaches no
  /// network and changes nothing.
  virtual void prepare() const = 0;

  /// Connects, and delivers until the feed says to stop. Throws at a failure, and is then called
  /// again after a pause. Always on the same thread.
  virtual void attempt(Feed& feed) = 0;
};

/// The uplink that a table under `[uplinks]` describes. Throws Error, and does no I/O.
std::unique_ptr<Uplink> makeUplink(const Setting& table, const Uplink::Context& context);

}  // namespace edge::transport
