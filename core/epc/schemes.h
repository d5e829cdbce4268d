#pragma once

#include <array>
#include <cstdint>
#include <string_view>

/// The tables of the GS1 Tag Data Standard. A Scheme is a kind of identity (SGTIN), and an Encoding
/// is one way to put it on a tag (SGTIN-96, SGTIN-198).
namespace edge::epc {

enum class Alphabet : std::uint8_t {
  kDigits,
  kInteger,     ///< Digits, with no leading zero.
  kGs1,         ///< The 82 characters of a GS1 element string.
  kPartNumber,  ///< Capitals, digits and `#-/`.
  kCage,        ///< Digits, and capitals other than I and O.
  kAdiPart,     ///< Capitals, digits and `-/`.
  kAdiSerial,   ///< As kAdiPart, perhaps after a `#`.
};

struct PartRule {
  std::string_view name;
  Alphabet alphabet = Alphabet::kDigits;
  std::size_t shortest = 0;
  std::size_t longest = 0;

  constexpr bool fixedLength() const { return shortest == longest; }
};

/// Where the company prefix lies in a scheme's first part, its key.
enum class Prefix : std::uint8_t {
  kNone,
  kFirst,
  /// After an indicator or extension digit, which a URN and a tag move to the reference.
  kAfterOneDigit,
};

/// In the order of kSchemes.
enum class SchemeId : std::uint8_t {
  kSgtin,
  kSscc,
  kSgln,
  kGrai,
  kGiai,
  kGsrn,
  kGsrnp,
  kGdti,
  kCpi,
  kSgcn,
  kItip,
  kPgln,
  kGid,
  kUsdod,
  kAdi,
};

inline constexpr std::size_t kMostParts = 4;

struct Scheme {
  SchemeId id;
  std::string_view name;
  Prefix prefix;
  /// The GS1 application identifier of the key, and that of the last part if it has its own.
  std::string_view ai;
  std::string_view serial_ai;
  std::size_t part_count;
  /// A key is counted without its check digit.
  std::array<PartRule, kMostParts> parts;

  constexpr bool hasPrefix() const { return prefix != Prefix::kNone; }
  constexpr bool hasCheckDigit() const { return hasPrefix() && parts[0].fixedLength(); }
};

inline constexpr auto kSchemes = [] {
  using enum SchemeId;
  using enum Alphabet;
  using enum Prefix;
  // clang-format off
  return std::to_array<Scheme>({
      {kSgtin, "sgtin", kAfterOneDigit, "01", "21", 2,
       {{{"GTIN", kDigits, 13, 13}, {"serial", kGs1, 1, 20}}}},
      {kSscc, "sscc", kAfterOneDigit, "00", "", 1, {{{"SSCC", kDigits, 17, 17}}}},
      {kSgln, "sgln", kFirst, "414", "254", 2,
       {{{"GLN", kDigits, 12, 12}, {"extension", kGs1, 1, 20}}}},
      {kGrai, "grai", kFirst, "8003", "", 2, {{{"GRAI", kDigits, 12, 12}, {"serial", kGs1, 1, 16}}}},
      {kGiai, "giai", kFirst, "8004", "", 1, {{{"GIAI", kGs1, 5, 30}}}},
      {kGsrn, "gsrn", kFirst, "8018", "", 1, {{{"GSRN", kDigits, 17, 17}}}},
      {kGsrnp, "gsrnp", kFirst, "8017", "", 1, {{{"GSRN", kDigits, 17, 17}}}},
      {kGdti, "gdti", kFirst, "253", "", 2, {{{"GDTI", kDigits, 12, 12}, {"serial", kGs1, 1, 17}}}},
      {kCpi, "cpi", kFirst, "8010", "8011", 2,
       {{{"CPID", kPartNumber, 5, 30}, {"serial", kInteger, 1, 12}}}},
      {kSgcn, "sgcn", kFirst, "255", "", 2, {{{"GCN", kDigits, 12, 12}, {"serial", kDigits, 1, 12}}}},
      {kItip, "itip", kAfterOneDigit, "8006", "21", 4,
       {{{"GTIN", kDigits, 13, 13}, {"piece", kDigits, 2, 2}, {"total", kDigits, 2, 2},
         {"serial", kGs1, 1, 20}}}},
      // No tag holds a PGLN, but events name parties with it.
      {kPgln, "pgln", kFirst, "417", "", 1, {{{"GLN", kDigits, 12, 12}}}},
      {kGid, "gid", kNone, "", "", 3,
       {{{"manager", kInteger, 1, 9}, {"class", kInteger, 1, 8}, {"serial", kInteger, 1, 11}}}},
      {kUsdod, "usdod", kNone, "", "", 2,
       {{{"CAGE code", kCage, 5, 6}, {"serial", kInteger, 1, 11}}}},
      {kAdi, "adi", kNone, "", "", 3,
       {{{"CAGE code", kCage, 5, 6}, {"part number", kAdiPart, 0, 32},
         {"serial", kAdiSerial, 1, 30}}}},
  });
  // clang-format on
}();

constexpr const Scheme& schemeOf(SchemeId id) { return kSchemes[static_cast<std::size_t>(id)]; }

/// How a part becomes bits.
enum class Coding : std::uint8_t {
  kNumber,    ///< No leading zeros.
  kPadded,    ///< A number that stands for a fixed count of digits.
  kAfterOne,  ///< A number whose first digit, 1, is there to keep the zeros behind it.
  kSevenBit,  ///< Characters, then zeros to the end of the field.
  kSixBit,    ///< Characters, ended by six zero bits. The field has no fixed size.
  kCageBytes,
  kCageSixBit,
};

struct BitField {
  Coding coding = Coding::kNumber;
  /// For a key with a company prefix, the size of the prefix and the reference together.
  std::size_t bits = 0;
  /// The most characters, where the tag allows fewer than the scheme and its bits do.
  std::size_t longest = 0;
};

struct Encoding {
  std::uint8_t header;
  std::string_view name;
  SchemeId scheme;
  /// 0 when it varies. Bits that no field uses are reserved, and zero.
  std::size_t bits;
  std::size_t filter_bits;
  std::array<BitField, kMostParts> fields;
};

/// By header, with no gaps.
inline constexpr auto kEncodings = [] {
  using enum SchemeId;
  using enum Coding;
  // clang-format off
  return std::to_array<Encoding>({
      {0x2C, "gdti-96", kGdti, 96, 3, {{{kPadded, 41}, {kNumber, 41}}}},
      {0x2D, "gsrn-96", kGsrn, 96, 3, {{{kPadded, 58}}}},
      {0x2E, "gsrnp-96", kGsrnp, 96, 3, {{{kPadded, 58}}}},
      {0x2F, "usdod-96", kUsdod, 96, 4, {{{kCageBytes, 48}, {kNumber, 36}}}},
      {0x30, "sgtin-96", kSgtin, 96, 3, {{{kPadded, 44}, {kNumber, 38}}}},
      {0x31, "sscc-96", kSscc, 96, 3, {{{kPadded, 58}}}},
      {0x32, "sgln-96", kSgln, 96, 3, {{{kPadded, 41}, {kNumber, 41}}}},
      {0x33, "grai-96", kGrai, 96, 3, {{{kPadded, 44}, {kNumber, 38}}}},
      {0x34, "giai-96", kGiai, 96, 3, {{{kNumber, 82}}}},
      {0x35, "gid-96", kGid, 96, 0, {{{kNumber, 28}, {kNumber, 24}, {kNumber, 36}}}},
      {0x36, "sgtin-198", kSgtin, 198, 3, {{{kPadded, 44}, {kSevenBit, 140}}}},
      {0x37, "grai-170", kGrai, 170, 3, {{{kPadded, 44}, {kSevenBit, 112}}}},
      {0x38, "giai-202", kGiai, 202, 3, {{{kSevenBit, 188}}}},
      {0x39, "sgln-195", kSgln, 195, 3, {{{kPadded, 41}, {kSevenBit, 140}}}},
      {0x3A, "gdti-113", kGdti, 113, 3, {{{kPadded, 41}, {kAfterOne, 58}}}},
      {0x3B, "adi-var", kAdi, 0, 6, {{{kCageSixBit, 36}, {kSixBit}, {kSixBit}}}},
      {0x3C, "cpi-96", kCpi, 96, 3, {{{kNumber, 51, 15}, {kNumber, 31}}}},
      {0x3D, "cpi-var", kCpi, 0, 3, {{{kSixBit}, {kNumber, 40}}}},
      {0x3E, "gdti-174", kGdti, 174, 3, {{{kPadded, 41}, {kSevenBit, 119}}}},
      {0x3F, "sgcn-96", kSgcn, 96, 3, {{{kPadded, 41}, {kAfterOne, 41}}}},
      {0x40, "itip-110", kItip, 110, 3, {{{kPadded, 44}, {kPadded, 7}, {kPadded, 7}, {kNumber, 38}}}},
      {0x41, "itip-212", kItip, 212, 3,
       {{{kPadded, 44}, {kPadded, 7}, {kPadded, 7}, {kSevenBit, 140}}}},
  });
  // clang-format on
}();

/// Null for any other header.
constexpr const Encoding* encodingOf(std::uint64_t header) {
  const std::uint64_t index = header - kEncodings.front().header;
  return index < kEncodings.size() ? &kEncodings[static_cast<std::size_t>(index)] : nullptr;
}

/// Those of Tag Data Standard 2, by header, with no gaps. Their fields follow from the scheme.
inline constexpr auto kPlusEncodings = [] {
  using enum SchemeId;
  // clang-format off
  return std::to_array<Encoding>({
      {0xE6, "cpi++", kCpi, 0, 3, {}}, {0xE7, "gsrn++", kGsrn, 0, 3, {}},
      {0xE8, "gsrnp++", kGsrnp, 0, 3, {}}, {0xE9, "sgln++", kSgln, 0, 3, {}},
      {0xEA, "gdti++", kGdti, 0, 3, {}}, {0xEB, "grai++", kGrai, 0, 3, {}},
      {0xEC, "sgcn++", kSgcn, 0, 3, {}}, {0xED, "itip++", kItip, 0, 3, {}},
      {0xEE, "giai++", kGiai, 0, 3, {}}, {0xEF, "sscc++", kSscc, 0, 3, {}},
      {0xF0, "cpi+", kCpi, 0, 3, {}}, {0xF1, "grai+", kGrai, 0, 3, {}},
      {0xF2, "sgln+", kSgln, 0, 3, {}}, {0xF3, "itip+", kItip, 0, 3, {}},
      {0xF4, "gsrn+", kGsrn, 0, 3, {}}, {0xF5, "gsrnp+", kGsrnp, 0, 3, {}},
      {0xF6, "gdti+", kGdti, 0, 3, {}}, {0xF7, "sgtin+", kSgtin, 0, 3, {}},
      {0xF8, "sgcn+", kSgcn, 0, 3, {}}, {0xF9, "sscc+", kSscc, 0, 3, {}},
      {0xFA, "giai+", kGiai, 0, 3, {}}, {0xFB, "dsgtin+", kSgtin, 0, 3, {}},
      {0xFC, "dsgtin++", kSgtin, 0, 3, {}}, {0xFD, "sgtin++", kSgtin, 0, 3, {}},
  });
  // clang-format on
}();

/// Null for any other header.
constexpr const Encoding* plusEncodingOf(std::uint64_t header) {
  const std::uint64_t index = header - kPlusEncodings.front().header;
  return index < kPlusEncodings.size() ? &kPlusEncodings[static_cast<std::size_t>(index)] : nullptr;
}

constexpr bool isPlus(const Encoding* encoding) {
  return encoding != nullptr && encoding->header >= kPlusEncodings.front().header;
}

/// Partition 0 has a company prefix of twelve digits, and partition 6 one of six.
inline constexpr std::size_t kLongestPrefix = 12;
inline constexpr std::size_t kShortestPrefix = 6;
inline constexpr std::array<std::size_t, 7> kPrefixBits = {40, 37, 34, 30, 27, 24, 20};

}  // namespace edge::epc
