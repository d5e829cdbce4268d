#pragma once

#include <boost/endian/conversion.hpp>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "readers/llrp/protocol.h"

namespace edge::readers::llrp {

using Bytes = std::vector<std::uint8_t>;

/// Writes fields and parameters. Each open() has its end(), which fills in the length:
///
///     Writer().open(ParameterType::kGpoWriteData).u16(port).flag(state).end().take()
class Writer {
 public:
  Writer& u8(std::uint8_t value) {
    bytes_.push_back(value);
    return *this;
  }
  Writer& u16(std::uint16_t value) { return bigEndian(value); }
  Writer& u32(std::uint32_t value) { return bigEndian(value); }
  Writer& u64(std::uint64_t value) { return bigEndian(value); }
  Writer& flag(bool value) { return u8(value ? kTopBit : 0); }
  Writer& bytes(std::span<const std::uint8_t> value);
  Writer& text(std::string_view value);

  /// Starts a TV parameter, which needs no end().
  Writer& tv(ParameterType type) { return u8(kTopBit | static_cast<std::uint8_t>(type)); }

  Writer& open(ParameterType type);
  Writer& openImpinj(std::uint32_t subtype);
  Writer& end();

  Bytes take() { return std::move(bytes_); }

 private:
  template <typename Unsigned>
  Writer& bigEndian(Unsigned value) {
    const Unsigned big = boost::endian::native_to_big(value);
    return bytes({reinterpret_cast<const std::uint8_t*>(&big), sizeof big});
  }

  Bytes bytes_;
  std::vector<std::size_t> open_at_;
};

/// Adds a whole frame to `out`.
void appendFrame(Bytes& out, MessageType type, std::uint32_t id,
                 std::span<const std::uint8_t> body = {});

}  // namespace edge::readers::llrp
