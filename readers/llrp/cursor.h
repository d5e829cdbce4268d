#pragma once

#include <boost/endian/conversion.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

#include "readers/llrp/protocol.h"

namespace edge::readers::llrp {

using ByteView = std::span<const std::uint8_t>;

/// Bytes that are not what LLRP says they must be.
class Malformed : public std::runtime_error {
 public:
  Malformed(const char* what, const std::uint8_t* where) : runtime_error(what), where_(where) {}

  /// Points into the bytes that were being read.
  const std::uint8_t* where() const { return where_; }

 private:
  const std::uint8_t* where_;
};

struct Parameter;

/// Reads fields and parameters from the front of some bytes. Throws Malformed instead of going
/// past their end.
class Cursor {
 public:
  explicit Cursor(ByteView bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool empty() const { return next_ == end_; }
  const std::uint8_t* position() const { return next_; }

  ByteView bytes(std::size_t count) {
    if (count > static_cast<std::size_t>(end_ - next_)) [[unlikely]] {
      fail("a field or parameter is cut short");
    }
    next_ += count;
    return {next_ - count, count};
  }
  void skip(std::size_t count) { bytes(count); }

  std::uint8_t u8() { return bytes(1)[0]; }
  std::uint16_t u16() { return boost::endian::load_big_u16(bytes(2).data()); }
  std::uint32_t u32() { return boost::endian::load_big_u32(bytes(4).data()); }
  std::uint64_t u64() { return boost::endian::load_big_u64(bytes(8).data()); }
  std::int16_t s16() { return static_cast<std::int16_t>(u16()); }
  /// The top bit of a byte.
  bool flag() { return (u8() & kTopBit) != 0; }
  /// As the device sent it, so not always UTF-8.
  std::string text() {
    const ByteView letters = bytes(u16());
    return {letters.begin(), letters.end()};
  }

  /// The next parameter, of either encoding.
  Parameter parameter();

 private:
  [[noreturn, gnu::cold, gnu::noinline]] void fail(const char* what) const {
    throw Malformed(what, next_);
  }

  const std::uint8_t* next_;
  const std::uint8_t* end_;
};

struct Parameter {
  ParameterType type;
  Cursor body;
};

[[gnu::always_inline]] inline Parameter Cursor::parameter() {
  static constexpr std::array<std::uint8_t, kFirstTlv> kTvBytes{0, 2, 8,  8, 8, 8, 1, 2, 2, 4, 2,
                                                                2, 2, 12, 2, 2, 4, 2, 4, 2, 2};

  if (!empty() && (*next_ & kTopBit) != 0) {
    const auto type = static_cast<std::uint8_t>(*next_++ & ~kTopBit);
    if (kTvBytes[type] == 0) fail("a TV parameter is of an unknown type, and so of unknown size");
    return {static_cast<ParameterType>(type), Cursor(bytes(kTvBytes[type]))};
  }
  const std::uint16_t type = u16() & kTypeMask;
  const std::size_t length = u16();
  if (length < kTlvHeaderBytes) fail("a parameter is shorter than its own header");
  return {type < kFirstTlv ? ParameterType::kUnknown : static_cast<ParameterType>(type),
          Cursor(bytes(length - kTlvHeaderBytes))};
}

}  // namespace edge::readers::llrp
