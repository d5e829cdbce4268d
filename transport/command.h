#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace edge::transport {

/// A change to a table, as it came down an uplink.
struct Command {
  static constexpr std::size_t kLargestPayload = std::size_t{4} << 20;

  std::string table;
  /// "" when it was too large.
  std::string payload;
  bool too_large = false;
  /// The broker had stored it, and sends it again at every connection.
  bool retained = false;
};

/// Called from the threads of uplinks.
using CommandSink = std::function<void(const Command&)>;

}  // namespace edge::transport
