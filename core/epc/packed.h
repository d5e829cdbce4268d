#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>

#include "core/cell.h"
#include "core/epc/bits.h"
#include "core/epc/identifier.h"

/// How an Epc lies in its Cell. The identity takes 104 bits, and is the same for every spelling:
///
///     low, high 0-31   96 bits: a raw tag's own, or a head of 52 and a tail of 44 (key and serial)
///     high 32-39       the family: 0 for no tag, 1 + a raw tag's bit count, or kFirstScheme +
///     SchemeId high 40-55       the Spelling
namespace edge::epc {

inline constexpr std::size_t kShortTagBits = 96;
inline constexpr std::uint8_t kFirstScheme = 128;

struct Bits96 {
  std::uint64_t first = 0;
  std::uint32_t last = 0;

  auto operator<=>(const Bits96&) const = default;
};

/// All that are too long for the cell are of one family.
constexpr std::uint8_t rawFamily(std::size_t bit_count) {
  return static_cast<std::uint8_t>(1 + std::min(bit_count, kShortTagBits + 1));
}

constexpr std::uint8_t familyOf(SchemeId scheme) {
  return kFirstScheme + static_cast<std::uint8_t>(scheme);
}

/// The upper 24 of the 56 bits that a Cell's owner has in high().
constexpr std::uint64_t labelOf(std::uint8_t family, const Spelling& spelling = {}) {
  const auto encoding = static_cast<std::uint64_t>(
      spelling.encoding == nullptr ? 0 : spelling.encoding - kEncodings.data() + 1);
  return std::uint64_t{family} << 32 | encoding << 40 | std::uint64_t{spelling.filter} << 46 |
         std::uint64_t{spelling.prefix_length} << 52;
}

inline std::uint8_t familyOf(const Cell& cell) {
  return static_cast<std::uint8_t>(cell.high() >> 32);
}

inline Spelling spellingOf(const Cell& cell) {
  const auto word = static_cast<std::size_t>(cell.high() >> 40);
  const std::size_t encoding = word & 63;
  return {encoding == 0 ? nullptr : &kEncodings[encoding - 1], (word >> 6) & 63, (word >> 12) & 15};
}

/// Only for a cell that is not shared.
inline Bits96 payloadOf(const Cell& cell) {
  return {cell.low(), static_cast<std::uint32_t>(cell.high())};
}

inline Cell packedCell(Bits96 payload, std::uint64_t label) {
  return {static_cast<std::uint8_t>(Kind::kEpc), payload.first, label | payload.last};
}

/// Nothing for an identity that does not fit. Whatever a 96-bit encoding holds, fits.
std::optional<Bits96> pack(const Identifier& identifier);
/// The reverse, for a cell that is neither shared nor raw.
Identifier unpack(const Cell& cell);

/// The short cut for nearly all reads: what decode() and pack() would give, by arithmetic alone.
/// Gives an empty cell for the rare schemes, which must go the long way.
Cell packShortTag(Bits96 tag);

/// The bits of the tag in a cell that is not shared, and is raw or has an encoding.
Bits96 shortTagOf(const Cell& cell);

/// True when the packed form is a key of fixed length and at most a serial without leading zeros.
constexpr bool isPlainNumbers(const Scheme& scheme) {
  return scheme.hasCheckDigit() && scheme.part_count <= 2 && scheme.id != SchemeId::kSgcn;
}

struct PlainNumbers {
  std::uint64_t company_prefix;
  std::uint64_t reference;
  std::uint64_t serial;
};

/// The fields of the URN, for a scheme of plain numbers.
PlainNumbers plainNumbersOf(const Scheme& scheme, Bits96 payload, std::size_t prefix_length);

}  // namespace edge::epc
