#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/observation.h"
#include "readers/clock_map.h"
#include "readers/llrp/cursor.h"
#include "readers/llrp/frame_splitter.h"

namespace edge::readers::llrp {

/// Turns the RO_ACCESS_REPORTs of one connection into reads. LLRP lets a reader leave out a field
/// that has not changed, so the decoder remembers each.
class ReportDecoder {
 public:
  /// Reads are of `default_antenna` until the reader names one.
  ReportDecoder(ReaderId reader, std::uint16_t default_antenna, DamageSink on_damage)
      : reader_(reader), on_damage_(std::move(on_damage)), antenna_(default_antenna) {}

  /// The frequency of each channel, from channel 1.
  void setChannels(std::vector<std::uint32_t> khz) { channels_khz_ = std::move(khz); }

  /// Adds each good tag report in `body` to `reads`, without a time, and its stamp to `stamps`.
  void decode(ByteView body, std::vector<Read>& reads, std::vector<DeviceTime>& stamps);

 private:
  void decodeTag(Cursor fields, Read& read);

  ReaderId reader_;
  DamageSink on_damage_;
  std::vector<std::uint32_t> channels_khz_;

  std::uint16_t antenna_;
  std::uint16_t channel_ = 0;
  std::uint16_t count_ = 0;
  std::optional<std::int16_t> centi_dbm_;
  std::optional<std::uint16_t> pc_;
  DeviceTime stamp_;
};

}  // namespace edge::readers::llrp
