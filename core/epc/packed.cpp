#include "core/epc/packed.h"

#include <algorithm>

#include "core/epc/binary.h"

namespace edge::epc {
namespace {

constexpr std::size_t kTailBits = 44;
/// With a 1 before them to keep their leading zeros, so many digits fit the head and the tail.
constexpr std::size_t kHeadDigits = 15;
constexpr std::size_t kTailDigits = 12;
constexpr std::size_t kGidManagerBits = 28;
constexpr std::size_t kGidClassBits = 24;
/// The header, the filter and the partition.
constexpr std::size_t kLeadBits = 14;

using Number = std::optional<std::uint64_t>;

constexpr std::uint64_t lowBits(std::uint64_t word, std::size_t count) {
  return word & ((std::uint64_t{1} << count) - 1);
}

constexpr Bits96 joinHalves(std::uint64_t head, std::uint64_t tail) {
  return {head << (kTailBits - 32) | tail >> 32, static_cast<std::uint32_t>(tail)};
}

constexpr std::uint64_t headOf(Bits96 payload) { return payload.first >> (kTailBits - 32); }

/// The last `count` of the 96 bits, at most 63.
constexpr std::uint64_t lastBits(Bits96 bits, std::size_t count) {
  return lowBits(bits.first << 32 | bits.last, count);
}

/// An SSCC or a GSRN has no serial, and its key is too long for the head alone.
bool keyFillsPayload(const Scheme& scheme) {
  return scheme.part_count == 1 && scheme.hasCheckDigit();
}

std::optional<Bits96> joinIfFit(Number head, Number tail) {
  if (!head || !tail || *tail >> kTailBits != 0) return std::nullopt;
  return joinHalves(*head, *tail);
}

Number afterOne(std::string_view digits, std::size_t most) {
  if (digits.size() > most || !isDigits(digits)) return std::nullopt;
  return kPowersOfTen.at(digits.size()) + valueOfDigits(digits);
}

std::string digitsAfterOne(std::uint64_t number) { return toDigits(number).substr(1); }

Number packGidHead(const Identifier& identifier) {
  const std::uint64_t manager = valueOfDigits(identifier.parts[0]);
  const std::uint64_t object_class = valueOfDigits(identifier.parts[1]);
  if (manager >> kGidManagerBits != 0 || object_class >> kGidClassBits != 0) return std::nullopt;
  return manager << kGidClassBits | object_class;
}

std::uint64_t packLetters(std::string_view letters) {
  std::uint64_t word = 0;
  for (const char letter : letters) word = word << 8 | static_cast<unsigned char>(letter);
  return word;
}

std::string unpackLetters(std::uint64_t word) {
  std::string letters;
  for (; word != 0; word >>= 8) letters.insert(letters.begin(), static_cast<char>(word & 0xFF));
  return letters;
}

std::optional<Bits96> packPlainTag(Bits96 tag, const Encoding& encoding, std::size_t partition) {
  const Scheme& scheme = schemeOf(encoding.scheme);
  const std::size_t prefix_length = kLongestPrefix - partition;
  const std::size_t key_bits = encoding.fields[0].bits;
  const std::size_t reference_bits = key_bits - kPrefixBits[partition];
  const std::size_t reference_digits = scheme.parts[0].longest - prefix_length;
  const std::uint64_t key =
      (tag.first << kLeadBits | tag.last >> (32 - kLeadBits)) >> (64 - key_bits);
  const std::uint64_t prefix = key >> reference_bits;
  const std::uint64_t reference = lowBits(key, reference_bits);
  const std::uint64_t rest = lastBits(tag, kShortTagBits - kLeadBits - key_bits);
  if (prefix >= kPowersOfTen[prefix_length] || reference >= kPowersOfTen[reference_digits]) {
    return std::nullopt;
  }
  std::uint64_t head = prefix * kPowersOfTen[reference_digits] + reference;
  if (scheme.prefix == Prefix::kAfterOneDigit) {
    const std::uint64_t unit = kPowersOfTen[reference_digits - 1];
    head = (reference / unit * kPowersOfTen[prefix_length] + prefix) * unit + reference % unit;
  }
  if (scheme.part_count == 2) return joinHalves(head, rest);
  if (rest != 0) return std::nullopt;
  return Bits96{head, 0};
}

std::optional<Bits96> packGiaiTag(Bits96 tag, std::size_t partition) {
  const std::size_t prefix_length = kLongestPrefix - partition;
  const std::uint64_t prefix = tag.first << kLeadBits >> (64 - kPrefixBits[partition]);
  const std::uint64_t reference = lastBits(tag, kShortTagBits - kLeadBits - kPrefixBits[partition]);
  if (prefix >= kPowersOfTen[prefix_length]) return std::nullopt;
  const auto digits = static_cast<std::size_t>(
      std::upper_bound(kPowersOfTen.begin() + 1, kPowersOfTen.end(), reference) -
      kPowersOfTen.begin());
  const std::size_t in_head = std::min(digits, kHeadDigits - prefix_length);
  const std::uint64_t unit = kPowersOfTen[digits - in_head];
  return joinHalves(
      (kPowersOfTen[prefix_length] + prefix) * kPowersOfTen[in_head] + reference / unit,
      unit + reference % unit);
}

Cell rawShortTag(Bits96 tag) { return packedCell(tag, labelOf(rawFamily(kShortTagBits))); }

Cell packPartitionedTag(Bits96 tag, const Encoding& encoding) {
  const auto filter = static_cast<std::size_t>(tag.first >> 53) & 7;
  const auto partition = static_cast<std::size_t>(tag.first >> 50) & 7;
  if (partition >= kPrefixBits.size()) return rawShortTag(tag);
  const auto payload = encoding.scheme == SchemeId::kGiai ? packGiaiTag(tag, partition)
                                                          : packPlainTag(tag, encoding, partition);
  if (!payload) return rawShortTag(tag);
  return packedCell(*payload, labelOf(familyOf(encoding.scheme),
                                      {&encoding, filter, kLongestPrefix - partition}));
}

}  // namespace

std::optional<Bits96> pack(const Identifier& identifier) {
  const std::string_view key = identifier.key();
  const std::string& serial = identifier.lastPart();
  switch (identifier.scheme->id) {
    case SchemeId::kItip:
    case SchemeId::kAdi:
      return std::nullopt;
    case SchemeId::kGiai:
      return joinIfFit(afterOne(key.substr(0, kHeadDigits), kHeadDigits),
                       afterOne(key.substr(std::min(key.size(), kHeadDigits)), kTailDigits));
    case SchemeId::kCpi:
      return joinIfFit(afterOne(key, kHeadDigits), toInteger(serial));
    case SchemeId::kSgcn:
      return joinIfFit(valueOfDigits(key), afterOne(serial, kTailDigits));
    case SchemeId::kGid:
      return joinIfFit(packGidHead(identifier), toInteger(serial));
    case SchemeId::kUsdod:
      return joinIfFit(packLetters(key), toInteger(serial));
    default:
      if (keyFillsPayload(*identifier.scheme)) return Bits96{valueOfDigits(key), 0};
      return joinIfFit(valueOfDigits(key), toInteger(serial));
  }
}

Identifier unpack(const Cell& cell) {
  const Scheme& scheme = kSchemes.at(familyOf(cell) - kFirstScheme);
  const std::uint64_t head = headOf(payloadOf(cell));
  const std::uint64_t tail = lastBits(payloadOf(cell), kTailBits);
  const std::size_t key_length = scheme.parts[0].longest;
  const Spelling spelling = spellingOf(cell);
  switch (scheme.id) {
    case SchemeId::kGiai:
      return {&scheme, {digitsAfterOne(head) + digitsAfterOne(tail)}, spelling};
    case SchemeId::kCpi:
      return {&scheme, {digitsAfterOne(head), toDigits(tail)}, spelling};
    case SchemeId::kSgcn:
      return {&scheme, {toDigits(head, key_length), digitsAfterOne(tail)}, spelling};
    case SchemeId::kGid:
      return {
          &scheme,
          {toDigits(head >> kGidClassBits), toDigits(lowBits(head, kGidClassBits)), toDigits(tail)},
          spelling};
    case SchemeId::kUsdod:
      return {&scheme, {unpackLetters(head), toDigits(tail)}, spelling};
    default:
      if (keyFillsPayload(scheme)) return {&scheme, {toDigits(cell.low(), key_length)}, spelling};
      return {&scheme, {toDigits(head, key_length), toDigits(tail)}, spelling};
  }
}

[[gnu::flatten]] Cell packShortTag(Bits96 tag) {
  // The two commonest get copies of the code with their layout folded in, which is quicker.
  constexpr const Encoding& kSgtin96 = *encodingOf(0x30);
  constexpr const Encoding& kSscc96 = *encodingOf(0x31);
  const Encoding* encoding = encodingOf(tag.first >> 56);
  if (encoding == &kSgtin96) return packPartitionedTag(tag, kSgtin96);
  if (encoding == &kSscc96) return packPartitionedTag(tag, kSscc96);
  if (plusEncodingOf(tag.first >> 56) != nullptr) return {};
  if (encoding == nullptr || encoding->bits > kShortTagBits) return rawShortTag(tag);
  if (isPlainNumbers(schemeOf(encoding->scheme)) || encoding->scheme == SchemeId::kGiai) {
    return packPartitionedTag(tag, *encoding);
  }
  return {};
}

Bits96 shortTagOf(const Cell& cell) {
  const Spelling spelling = spellingOf(cell);
  if (spelling.encoding == nullptr) return payloadOf(cell);
  const Scheme& scheme = schemeOf(spelling.encoding->scheme);
  if (!isPlainNumbers(scheme)) {
    const Bits bits = encode(unpack(cell));
    return {bits.read(0, 64), static_cast<std::uint32_t>(bits.read(64, 32))};
  }
  const std::size_t partition = kLongestPrefix - spelling.prefix_length;
  const std::size_t key_bits = spelling.encoding->fields[0].bits;
  const PlainNumbers numbers = plainNumbersOf(scheme, payloadOf(cell), spelling.prefix_length);
  const std::uint64_t lead =
      std::uint64_t{spelling.encoding->header} << 6 | spelling.filter << 3 | partition;
  const std::uint64_t key =
      (numbers.company_prefix << (key_bits - kPrefixBits[partition]) | numbers.reference)
      << (64 - key_bits);
  return {lead << (64 - kLeadBits) | key >> kLeadBits | numbers.serial >> 32,
          static_cast<std::uint32_t>(key << (32 - kLeadBits) | numbers.serial)};
}

PlainNumbers plainNumbersOf(const Scheme& scheme, Bits96 payload, std::size_t prefix_length) {
  const bool has_serial = !keyFillsPayload(scheme);
  const std::uint64_t key = has_serial ? headOf(payload) : payload.first;
  const std::size_t before_prefix = scheme.prefix == Prefix::kAfterOneDigit ? 1 : 0;
  const std::uint64_t unit = kPowersOfTen[scheme.parts[0].longest - prefix_length - before_prefix];
  const std::uint64_t front = key / unit;
  return {front % kPowersOfTen[prefix_length],
          front / kPowersOfTen[prefix_length] * unit + key % unit,
          has_serial ? lastBits(payload, kTailBits) : 0};
}

}  // namespace edge::epc
