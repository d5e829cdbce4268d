#pragma once

#include <cstdint>

/// Where the fields of the built-in streams are. core/catalog.cpp has their schemas.
namespace edge::console::field {

namespace input {
enum : std::uint8_t { kReader, kPort, kState };
}
namespace pass {
enum : std::uint8_t { kEpc, kPortal, kDirection, kLoadId, kConfidence };
}
namespace load {
enum : std::uint8_t {
  kId,
  kPortal,
  kDirection,
  kEpcs,
  kInferredEpcs,
  kCount,
  kConfidence,
  kPartial
};
}
namespace sample {
enum : std::uint8_t { kSensor, kZone, kValue, kUnit, kQuality };
}
namespace evidence {
enum : std::uint8_t { kEpc, kPortal, kVerdict, kLoadId, kReads, kOffsets, kRssi, kSides };
}

}  // namespace edge::console::field
