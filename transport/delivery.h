#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/counters.h"
#include "core/message.h"
#include "core/settings.h"

namespace edge::transport {

/// Everything between the pipeline and the outside: commits messages to the outbox, then has each
/// uplink deliver them, at least once and in order. It has threads of its own.
class Delivery {
 public:
  struct Context {
    std::string agent_id;
    std::filesystem::path data_dir;
    Counters& counters;
    /// At this size the store drops its oldest undelivered messages.
    std::int64_t max_store_bytes = std::int64_t{1} << 30;
  };

  struct UplinkState {
    bool connected = false;
    /// Messages committed and not yet acknowledged.
    std::uint64_t backlog = 0;
  };

  /// Reads `[uplinks]`, which may be absent. Throws Error, and does no I/O.
  Delivery(const Setting& uplinks, Context context);

  /// Commits what was submitted, gives connected uplinks a moment to deliver it, and publishes the
  /// status `down`.
  ~Delivery();

  bool hasUplinks() const;

  /// Opens the store, throwing Error if it cannot, and starts the threads. No uplink has to be
  /// reachable.
  void start();

  /// After start(), queues messages for the next commit. Blocks only while the disk is far behind.
  void submit(std::vector<Message> messages);

  /// Sets the retained `status` message: one JSON object, to which each uplink adds `state`.
  void setStatus(std::string status);

  std::map<std::string, UplinkState> uplinkStates() const;
  std::size_t connectedUplinks() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace edge::transport
