#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "readers/clock_map.h"
#include "readers/llrp/frame_splitter.h"

/// What a reader tells besides tags and capabilities. Each function throws Malformed.
namespace edge::readers::llrp {

struct InputNotice {
  std::uint16_t port;
  bool state;
};
struct AntennaNotice {
  std::uint16_t antenna;
  bool connected;
};
struct RoSpecNotice {
  std::uint32_t id;
  bool started;
};
struct CloseNotice {};
struct OverflowNotice {};
struct FaultNotice {
  std::string text;
};
using Notice = std::variant<Attempt, InputNotice, AntennaNotice, RoSpecNotice, CloseNotice,
                            OverflowNotice, FaultNotice>;

struct Notification {
  DeviceTime stamp;
  std::vector<Notice> notices;
};

/// From the body of a READER_EVENT_NOTIFICATION.
Notification decodeNotification(ByteView body);

/// The parts of a GET_READER_CONFIG_RESPONSE that say how things stand.
struct PortStates {
  std::vector<AntennaNotice> antennas;
  std::vector<InputNotice> inputs;
};
PortStates decodePortStates(ByteView body);

/// Why the reader refused the request that `answer` answers; nothing when it did not.
std::optional<std::string> decodeRefusal(const Frame& answer);

}  // namespace edge::readers::llrp
