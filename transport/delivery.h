#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/counters.h"
#include "core/settings.h"
#include "transport/command.h"
#include "transport/uplink_state.h"

namespace edge::store {
class Writer;
}

namespace edge::transport {

class Lane;

/// Has each uplink deliver the outbox, at least once and in order. It has threads of its own.
class Delivery {
 public:
  struct Context {
    std::string agent_id;
    Counters& counters;
    /// Takes what comes down on `table/<name>`. Without it no uplink subscribes.
    CommandSink on_command;
  };

  using UplinkState = transport::UplinkState;

  /// A changed `[uplinks]` that has passed every check. It must not outlast its Delivery.
  /// Uplinks that do not change are shared with those that run.
  using Plan = std::map<std::string, std::shared_ptr<Lane>>;

  /// Reads `[uplinks]`, which may be absent. Throws Error, and does no I/O.
  Delivery(const Setting& uplinks, Context context);

  /// Commits what was submitted, gives connected uplinks a moment to deliver it, and publishes the
  /// status `down`.
  ~Delivery();

  bool hasUplinks() const;
  std::vector<std::string> uplinkNames() const;

  /// Throws Error if an uplink's `rules` has a name that is not among those `known`: the rules and
  /// the forwarded streams.
  void checkNames(std::span<const std::string> known) const;

  /// The first step of a reload. Throws Error, and changes nothing.
  Plan plan(const Setting& uplinks, std::span<const std::string> known) const;
  /// The second. Unchanged uplinks keep their connections, and changed ones their positions. It
  /// waits for those that go, which takes up to three seconds if a broker does not answer.
  void switchTo(Plan plan);

  /// Starts the threads, or throws Error. No uplink has to be reachable. `writer` outlives this.
  void start(store::Writer& writer);

  /// Sets the retained `status` message: one JSON object, to which each uplink adds `state`.
  void setStatus(std::string status);

  /// These two are for any thread.
  std::map<std::string, UplinkState> uplinkStates() const;
  std::size_t connectedUplinks() const;

 private:
  Context context_;
  store::Writer* writer_ = nullptr;
  std::string status_ = "{}";
  /// Held to change `lanes_`, and by other threads to read it.
  mutable std::mutex mutex_;
  Plan lanes_;
};

}  // namespace edge::transport
