#pragma once

#include <memory>
#include <string>

#include "core/counters.h"
#include "core/settings.h"
#include "transport/feed.h"

namespace edge::transport {

/// One destination for the outbox. A new kind is a folder here and a line in uplink.cpp.
class Uplink {
 public:
  struct Context {
    std::string agent_id;
    Counters& counters;
  };

  virtual ~Uplink() = default;

  /// Throws Error for what no retry will mend, such as a missing certificate. Reaches no network.
  virtual void prepare() = 0;

  /// Delivers on a thread of its own until the feed says to stop. Outlasts every failure.
  virtual void run(Feed& feed) = 0;
};

/// The uplink that a table under `[uplinks]` describes. Throws Error, and does no I/O.
std::unique_ptr<Uplink> makeUplink(const Setting& table, const Uplink::Context& context);

}  // namespace edge::transport
