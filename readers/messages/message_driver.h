#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "readers/driver.h"
#include "readers/messages/decoder.h"

namespace edge::readers::messages {

/// What sets one family of devices apart, besides its decoder.
struct Family {
  /// The keys of the reader's table that the decoder reads.
  std::span<const std::string_view> keys;
  /// The default of `timeout`.
  Duration timeout = 90s;
  /// The path of its HTTP stream, for a `url` without one. Empty if it has no stream.
  std::string_view stream_path;
  /// Its stream is never silent for long.
  bool stream_has_heartbeats = false;
  std::unique_ptr<Decoder> (*make_decoder)(const Setting& table) = nullptr;
};

/// A driver with the source that `table` names by `url` or `listen`. Throws Error; does no I/O.
std::unique_ptr<Driver> makeMessageDriver(const Family& family, const Setting& table, ReaderId id,
                                          Counters& counters);

/// True if `table` names an MQTT broker, so that its payloads have topics.
bool usesMqtt(const Setting& table);

}  // namespace edge::readers::messages
