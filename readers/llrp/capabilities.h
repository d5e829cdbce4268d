#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "readers/driver.h"
#include "readers/llrp/cursor.h"

namespace edge::readers::llrp {

/// What a reader says it is and can do. Whatever it did not say is zero or empty.
struct Capabilities {
  /// The maker's IANA enterprise number.
  std::uint32_t vendor = 0;
  std::uint32_t model = 0;
  std::string firmware;
  std::uint16_t antennas = 0;
  std::uint16_t inputs = 0;
  std::uint16_t outputs = 0;

  /// From hundredths of a dBm to the index that the reader knows that power by.
  std::map<std::int16_t, std::uint16_t> powers;
  bool hops = false;
  std::uint8_t hop_table = 0;
  /// From channel 1, in the table that is used.
  std::vector<std::uint32_t> channels_khz;
  std::vector<std::uint32_t> modes;

  /// From the body of a GET_READER_CAPABILITIES_RESPONSE. Throws Malformed.
  static Capabilities decode(ByteView body);

  /// "10 to 32.5 dBm". Only when there are powers.
  std::string powerRange() const;
  std::vector<Fact> describe() const;
};

}  // namespace edge::readers::llrp
