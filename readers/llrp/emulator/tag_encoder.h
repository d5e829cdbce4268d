#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/observation.h"
#include "readers/llrp/writer.h"

namespace edge::readers::llrp {

/// The emulated reader hops over the fifty channels of North America.
inline constexpr std::uint16_t kEmulatedChannels = 50;
inline constexpr std::uint32_t kFirstChannelKhz = 902'750;
inline constexpr std::uint32_t kChannelStepKhz = 500;

/// The reads as RO_ACCESS_REPORTs, with each time as the reader's UTC: one frame for up to a
/// thousand reads. Without Impinj's extensions, phase and TID are lost and RSSI is in whole dBm.
/// A frequency becomes the nearest channel, and is left out when it is outside the band.
Bytes encodeReport(std::span<const Read> reads, bool impinj_extensions = true);

}  // namespace edge::readers::llrp
