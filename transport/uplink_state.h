#pragma once

#include <cstdint>
#include <string>

namespace edge::transport {

/// What the status and a console show of one uplink.
struct UplinkState {
  std::string type;
  /// A URL or a folder, with no secret in it.
  std::string destination;
  bool connected = false;
  /// Its own messages that are committed and not yet delivered. See Backlog for how exact it is.
  std::uint64_t backlog = 0;
  /// These two count from the agent's start.
  std::uint64_t delivered = 0;
  std::uint64_t set_aside = 0;
  /// Why it last failed, even if it has since recovered; "" if it never has.
  std::string last_error;
};

}  // namespace edge::transport
