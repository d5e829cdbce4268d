#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/catalog.h"
#include "core/observation.h"
#include "readers/clock_map.h"
#include "readers/driver.h"

/// What the drivers of devices that send JSON share. A Source brings messages, a family's Decoder
/// says what each holds, and a Session turns that into Reports.
namespace edge::readers::messages {

/// An MQTT message, a webhook's body or a line of a stream.
struct Payload {
  std::string_view text;
  /// Empty but for MQTT.
  std::string_view topic;
  /// The broker had stored it, so it may be of any age.
  bool retained = false;
};

/// The device shows life, and will do so again even if it has nothing to tell.
struct Heartbeat {};

/// It shows life, and promises nothing.
struct SignOfLife {};

struct InputLevel {
  enum class Kind {
    kChange,
    /// A statement of the level. It is a change if it differs from the last.
    kStatement,
    /// The same, but the first is a change too.
    kFirstIsChange,
  };

  std::uint16_t port = 0;
  bool state = false;
  Kind kind = Kind::kChange;
};

struct AntennaState {
  std::uint16_t antenna = 0;
  bool connected = false;
};

/// Why the device cannot read or deliver, or "" when it can. A later read proves that it can.
struct Blindness {
  std::string reason;
};

/// The device threw away events that it could not deliver.
struct Loss {
  std::uint64_t events = 0;
};

/// For the log.
struct Remark {
  std::string text;
};

/// What one payload held, with the device's own stamps in place of times.
struct Batch {
  using What = std::variant<Heartbeat, SignOfLife, InputLevel, AntennaState, Blindness, Loss,
                            Remark, Fact, Reading, NamedEvent>;
  struct Event {
    DeviceTime stamp;
    What what;
  };

  void add(DeviceTime stamp, Read read) {
    reads.push_back(std::move(read));
    stamps.push_back(stamp);
  }
  void add(DeviceTime stamp, What what) { events.push_back({stamp, std::move(what)}); }

  /// Notes a part that was left out, to be counted as `readers.dropped.REASON`.
  void drop(const char* reason, std::string why = "") {
    for (Dropped& same : dropped) {
      if (same.reason != reason) continue;
      ++same.count;
      return;
    }
    dropped.push_back({reason, std::move(why), 1});
  }

  std::vector<Read> reads;
  std::vector<DeviceTime> stamps;
  std::vector<Event> events;

  struct Dropped {
    std::string_view reason;
    /// Of the first. Empty for what is routine, and not worth a warning.
    std::string why;
    std::uint64_t count = 0;
  };
  std::vector<Dropped> dropped;

  /// Names the clock of the stamps, where one source carries several devices.
  std::string clock;
  /// False when it says nothing of whether the device is alive now.
  bool shows_life = true;
};

/// Knows one family's JSON, and no socket or clock.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// A faulty part costs only that part. Throws Error when the payload is refused as a whole.
  virtual Batch decode(const Payload& payload) = 0;

  /// A stream has begun. `device_now` is from its Date header, or kUnstamped.
  virtual void onStreamStart(DeviceTime /*device_now*/) {}
  /// The stream has caught up with the present.
  virtual void onStreamSettled() {}

  /// As Driver::checkStreams(). Any thread may call it.
  virtual void checkStreams(const Catalog& /*catalog*/) const {}
};

/// The batch for a retained payload, which must not pass for news.
inline Batch retainedBatch() {
  Batch batch{.shows_life = false};
  batch.drop("retained");
  return batch;
}

}  // namespace edge::readers::messages
