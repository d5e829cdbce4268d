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
///     high 32-39       the family: 0 for no tag, 1 + a raw bit count, or kFirstScheme + id
///     high 40-55       the Spelling; for a raw tag no encoding, then perhaps an AFI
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

/// 0 for none, then through kEncodings and kPlusEncodings.
constexpr std::uint64_t codeOf(const Encoding* encoding) {
  if (encoding == nullptr) return 0;
  if (!isPlus(encoding)) return 1U + encoding->header - kEncodings.front().header;
  return 1 + kEncodings.size() + encoding->header - kPlusEncodings.front().header;
}

constexpr const Encoding* encodingWithCode(std::size_t code) {
  if (code == 0) return nullptr;
  return code <= kEncodings.size() ? &kEncodings[code - 1]
                                   : &kPlusEncodings[code - 1 - kEncodings.size()];
}

/// The upper 24 of the 56 bits that a Cell's owner has in high().
constexpr std::uint64_t labelOf(std::uint8_t family, const Spelling& spelling = {}) {
  const std::uint64_t encoding = codeOf(spelling.encoding);
  return std::uint64_t{family} << 32 | encoding << 40 | std::uint64_t{spelling.filter} << 46 |
         std::uint64_t{spelling.prefix_length} << 52;
}

inline std::uint8_t familyOf(const Cell& cell) {
  return static_cast<std::uint8_t>(cell.high() >> 32);
}

inline Spelling spellingOf(const Cell& cell) {
  const auto word = static_cast<std::size_t>(cell.high() >> 40);
  return {encodingWithCode(word & 63), (word >> 6) & 63, (word >> 12) & 15};
}

constexpr std::uint64_t labelOfAfi(std::uint8_t afi) { return (std::uint64_t{0x100} | afi) << 46; }

/// Only for a raw tag.
inline std::optional<std::uint8_t> afiOf(const Cell& cell) {
  if ((cell.high() & labelOfAfi(0)) == 0) return std::nullopt;
  return static_cast<std::uint8_t>(cell.high() >> 46);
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
