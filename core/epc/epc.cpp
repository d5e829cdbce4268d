#include "core/epc/epc.h"

#include <boost/endian/conversion.hpp>

#include <algorithm>

#include "core/epc/binary.h"
#include "core/epc/elements.h"
#include "core/epc/packed.h"
#include "core/epc/parts.h"
#include "core/epc/urn.h"
#include "core/text.h"

namespace edge {
namespace {

using namespace epc;

/// No part may hold it.
constexpr char kPartSeparator = ' ';

/// An EPC that does not fit in its Cell. The family and the spelling stay in the cell.
struct LongEpc : Cell::Block {
  /// Set when only the bits are too long, as for an SGTIN-198 whose serial is a number. The EPC
  /// then hashes and compares by this alone, as its 96-bit twin does.
  std::optional<Bits96> twin;
  /// The parts; or for a raw tag, its bit count and bytes.
  std::string identity;
  std::vector<std::uint8_t> bytes;
  std::size_t bit_count = 0;
};

Cell longCell(std::uint64_t label, std::optional<Bits96> twin, std::string identity,
              const Bits& bits) {
  auto block = std::make_unique<LongEpc>();
  block->twin = twin;
  block->identity = std::move(identity);
  block->bytes.assign(bits.bytes().begin(), bits.bytes().end());
  block->bit_count = bits.size();
  return {static_cast<std::uint8_t>(Kind::kEpc), std::move(block), label};
}

/// `bits` are those it was read from, and empty when it has no encoding.
Cell cellOf(const Identifier& identifier, const Bits& bits) {
  const std::uint64_t label = labelOf(familyOf(identifier.scheme->id), identifier.spelling);
  const auto payload = pack(identifier);
  const Encoding* encoding = identifier.spelling.encoding;
  const bool bits_follow_from_label =
      encoding == nullptr || (encoding->bits == kShortTagBits && bits.size() == kShortTagBits);
  if (payload && bits_follow_from_label) return packedCell(*payload, label);
  std::string identity;
  for (std::size_t i = 0; i < identifier.scheme->part_count; ++i) {
    identity.append(identifier.parts.at(i)) += kPartSeparator;
  }
  return longCell(label, payload, std::move(identity), bits);
}

Cell rawCell(const Bits& bits, std::optional<std::uint8_t> afi) {
  const std::uint64_t label = labelOf(rawFamily(bits.size())) | (afi ? labelOfAfi(*afi) : 0);
  if (bits.size() <= kShortTagBits) {
    return packedCell({bits.read(0, 64), static_cast<std::uint32_t>(bits.read(64, 32))}, label);
  }
  std::string identity{static_cast<char>(bits.size() >> 8), static_cast<char>(bits.size())};
  identity.append(bits.bytes().begin(), bits.bytes().end());
  return longCell(label, std::nullopt, std::move(identity), bits);
}

[[gnu::noinline]] Cell cellOf(std::span<const std::uint8_t> bytes, std::size_t bit_count) {
  const Bits bits(bytes, bit_count);
  const auto identifier = decode(bits);
  return identifier ? cellOf(*identifier, bits) : rawCell(bits, std::nullopt);
}

bool isRaw(const Cell& cell) { return cell.tag() != 0 && familyOf(cell) < kFirstScheme; }
bool hasBits(const Cell& cell) { return isRaw(cell) || spellingOf(cell).encoding != nullptr; }

Bits bitsOf(const Cell& cell) {
  if (cell.shared()) return {cell.block<LongEpc>().bytes, cell.block<LongEpc>().bit_count};
  if (!hasBits(cell)) return {};
  const Bits96 tag = shortTagOf(cell);
  std::array<std::uint8_t, kShortTagBits / 8> bytes{};
  boost::endian::store_big_u64(bytes.data(), tag.first);
  boost::endian::store_big_u32(bytes.data() + 8, tag.last);
  return {bytes, isRaw(cell) ? familyOf(cell) - rawFamily(0) : kShortTagBits};
}

std::optional<Bits96> twinOf(const Cell& cell) {
  return cell.shared() ? cell.block<LongEpc>().twin : payloadOf(cell);
}

}  // namespace

Epc Epc::fromBits(std::span<const std::uint8_t> bytes, std::size_t bit_count) {
  if (bit_count == kShortTagBits && bytes.size() >= kShortTagBits / 8) [[likely]] {
    Cell cell = packShortTag(
        {boost::endian::load_big_u64(bytes.data()), boost::endian::load_big_u32(bytes.data() + 8)});
    if (cell.tag() != 0) [[likely]] {
      return Epc(std::move(cell));
    }
  }
  return Epc(cellOf(bytes, bit_count));
}

Epc Epc::fromIsoBits(std::span<const std::uint8_t> bytes, std::size_t bit_count, std::uint8_t afi) {
  return Epc(rawCell({bytes, bit_count}, afi));
}

void Epc::becomeIso(std::uint8_t afi) {
  if (hasBits(cell_)) cell_ = rawCell(bitsOf(cell_), afi);
}

std::optional<std::uint8_t> Epc::afi() const { return isRaw(cell_) ? afiOf(cell_) : std::nullopt; }

Epc Epc::of(const Identifier& identifier) {
  if (isPlus(identifier.spelling.encoding)) {
    return Epc(cellOf(Identifier{.scheme = identifier.scheme, .parts = identifier.parts}, Bits()));
  }
  return Epc(
      cellOf(identifier, identifier.spelling.encoding != nullptr ? encode(identifier) : Bits()));
}

std::optional<Identifier> Epc::identifier() const {
  if (familyOf(cell_) < kFirstScheme) return std::nullopt;
  if (!cell_.shared()) return unpack(cell_);
  Identifier found{.scheme = &kSchemes.at(familyOf(cell_) - kFirstScheme),
                   .spelling = spellingOf(cell_)};
  std::string_view rest = cell_.block<LongEpc>().identity;
  for (std::size_t i = 0; !rest.empty(); ++i) {
    found.parts.at(i) = rest.substr(0, rest.find(kPartSeparator));
    rest.remove_prefix(found.parts.at(i).size() + 1);
  }
  return found;
}

std::size_t Epc::bitCount() const {
  if (cell_.shared()) return cell_.block<LongEpc>().bit_count;
  if (isRaw(cell_)) return familyOf(cell_) - rawFamily(0);
  return hasBits(cell_) ? kShortTagBits : 0;
}

std::vector<std::uint8_t> Epc::bytes() const {
  const Bits bits = bitsOf(cell_);
  return {bits.bytes().begin(), bits.bytes().end()};
}

std::span<std::uint8_t> Epc::bytesInto(std::span<std::uint8_t, kMostBits / 8> room) const {
  const Bits bits = bitsOf(cell_);
  std::ranges::copy(bits.bytes(), room.begin());
  return room.first(bits.bytes().size());
}

std::optional<std::string> Epc::hex() const {
  if (!hasBits(cell_)) return std::nullopt;
  const Bits bits = bitsOf(cell_);
  std::string digits = toHex(bits.bytes());
  digits.resize((bits.size() + 3) / 4);
  return digits;
}

std::optional<std::string> Epc::tagUri() const {
  if (!hasBits(cell_) || isPlus(spellingOf(cell_).encoding)) return std::nullopt;
  return isRaw(cell_) ? formatRawUrn(bitsOf(cell_), afi()) : formatTagUrn(*identifier());
}

std::optional<std::string> Epc::uri() const {
  if (isRaw(cell_)) return formatRawUrn(bitsOf(cell_), afi());
  const auto found = identifier();
  if (!found || (found->scheme->hasPrefix() && found->spelling.prefix_length == 0))
    return std::nullopt;
  return formatUrn(kIdUrn, *found);
}

std::optional<std::string> Epc::digitalLink() const {
  const auto found = identifier();
  if (!found || found->scheme->ai.empty()) return std::nullopt;
  return formatDigitalLink(*found, /*with_serial=*/true, extrasOf(*this));
}

std::optional<std::string> Epc::elementString() const {
  const auto found = identifier();
  if (!found || found->scheme->ai.empty()) return std::nullopt;
  return formatElementString(*found, extrasOf(*this));
}

std::string Epc::text() const {
  // A raw tag's length is part of its identity, and hex cannot tell every length.
  const bool hex_is_exact = !isRaw(cell_) || (bitCount() > 0 && bitCount() % 8 == 0);
  // An ISO tag's hex may read as the EPC of something else.
  const bool hex_misleads = afi() && decode(bitsOf(cell_));
  if (hasBits(cell_) && hex_is_exact && !hex_misleads) return toHex(bitsOf(cell_).bytes());
  if (auto pure = uri()) return std::move(*pure);
  return digitalLink().value_or("");
}

int Epc::compare(const Epc& left, const Epc& right) {
  if (const int order = familyOf(left.cell_) - familyOf(right.cell_); order != 0) return order;
  const auto left_twin = twinOf(left.cell_);
  const auto right_twin = twinOf(right.cell_);
  if (left_twin != right_twin) return left_twin < right_twin ? -1 : 1;
  if (left_twin) return 0;
  return left.cell_.block<LongEpc>().identity.compare(right.cell_.block<LongEpc>().identity);
}

std::uint64_t Epc::sharedHash() const {
  const auto& block = cell_.block<LongEpc>();
  if (block.twin) return Epc(packedCell(*block.twin, labelOf(familyOf(cell_)))).hash();
  std::uint64_t total = familyOf(cell_);
  for (std::size_t at = 0; at < block.identity.size(); at += sizeof total) {
    std::uint64_t word = 0;
    block.identity.copy(reinterpret_cast<char*>(&word), sizeof word, at);
    total = mixBits(mixBits(total) + word);
  }
  return total;
}

}  // namespace edge
