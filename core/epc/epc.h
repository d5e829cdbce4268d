#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/cell.h"
#include "core/random.h"

namespace edge {

namespace epc {
class Pattern;
struct Identifier;
}  // namespace epc

/// A tag's identifier. It remembers how it was spelt, but compares by identity: the hex of a tag,
/// its URIs, its Digital Link and its element string are all equal, whatever the filter value,
/// the prefix length or the size of the encoding. A tag that is no GS1 EPC is kept raw.
///
/// Sixteen bytes. What a 96-bit tag can hold is kept in place; anything longer allocates.
class Epc {
 public:
  static constexpr std::size_t kMostBits = 512;

  /// No tag.
  Epc() = default;

  /// The first `bit_count` bits, at most kMostBits, as a reader gave them. Never fails.
  static Epc fromBits(std::span<const std::uint8_t> bytes, std::size_t bit_count);
  static Epc fromBytes(std::span<const std::uint8_t> bytes) {
    return fromBits(bytes, bytes.size() * 8);
  }

  /// As fromBits(), for a tag that says it holds no GS1 EPC. It equals the raw tag of the same
  /// bits, which is all that a reader that gives no PC word can tell of it.
  static Epc fromIsoBits(std::span<const std::uint8_t> bytes, std::size_t bit_count,
                         std::uint8_t afi);

  /// Every driver that is given a tag's PC word calls this. With the toggle bit set, the bits are
  /// an ISO identifier, whatever they look like, and the low byte is its application family (AFI).
  void applyPcWord(std::uint16_t pc) {
    if ((pc & kPcToggleBit) != 0) [[unlikely]] {
      becomeIso(static_cast<std::uint8_t>(pc));
    }
  }

  /// Any spelling. Throws Error, naming the cause.
  static Epc parse(std::string_view text);

  /// For an identifier that is valid.
  static Epc of(const epc::Identifier& identifier);

  bool empty() const { return cell_.tag() == 0; }

  /// The tag's bits, padded with zeros to a whole byte, and how many there are. None when the EPC
  /// was written in a form that leaves them open, such as a pure identity URI.
  std::vector<std::uint8_t> bytes() const;
  std::size_t bitCount() const;
  /// As bytes(), without allocating. Gives the part of `room` that it filled.
  std::span<std::uint8_t> bytesInto(std::span<std::uint8_t, kMostBits / 8> room) const;

  /// None unless it is known to be an ISO tag.
  std::optional<std::uint8_t> afi() const;

  /// Upper case.
  std::optional<std::string> hex() const;
  /// `urn:epc:tag:...`, or `urn:epc:raw:...`. None for the '+' schemes, which have no URN.
  std::optional<std::string> tagUri() const;
  /// `urn:epc:id:...`, or `urn:epc:raw:...`. None when the length of the company prefix is unknown.
  std::optional<std::string> uri() const;
  /// With the host and the further data, such as a date, that a '+' tag holds.
  std::optional<std::string> digitalLink() const;
  /// `(01)...(21)...`
  std::optional<std::string> elementString() const;

  /// Hex where that tells the identity, or else uri(), or else digitalLink(). parse() takes it
  /// back.
  std::string text() const;

  /// None for a raw tag. core/epc/parts.h has the usual questions ready-made.
  std::optional<epc::Identifier> identifier() const;

  friend bool operator==(const Epc& left, const Epc& right) {
    if (left.cell_.shared() || right.cell_.shared()) [[unlikely]] {
      return compare(left, right) == 0;
    }
    return left.cell_.low() == right.cell_.low() &&
           ((left.cell_.high() ^ right.cell_.high()) & kIdentityBits) == 0;
  }

  /// An order that agrees with equality and is the same on every platform.
  static int compare(const Epc& left, const Epc& right);
  friend bool operator<(const Epc& left, const Epc& right) { return compare(left, right) < 0; }

  /// The same on every platform, and well mixed.
  std::uint64_t hash() const {
    if (cell_.shared()) [[unlikely]] {
      return sharedHash();
    }
    return hashInPlace(cell_);
  }

  struct Hash {
    using is_avalanching = void;
    std::size_t operator()(const Epc& epc) const { return static_cast<std::size_t>(epc.hash()); }
  };

 private:
  friend class Value;
  friend class epc::Pattern;

  /// The bits of the cell's high word that belong to the identity; the next sixteen are spelling.
  static constexpr std::uint64_t kIdentityBits = (std::uint64_t{1} << 40) - 1;

  static constexpr std::uint16_t kPcToggleBit = 0x0100;

  explicit Epc(Cell cell) : cell_(std::move(cell)) {}
  void becomeIso(std::uint8_t afi);
  static std::uint64_t hashInPlace(const Cell& cell) {
    return mixBits(cell.low() + (cell.high() & kIdentityBits) * 0x9E3779B97F4A7C15);
  }
  std::uint64_t sharedHash() const;

  Cell cell_;
};

}  // namespace edge
