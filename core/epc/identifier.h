#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/epc/schemes.h"

namespace edge::epc {

/// What one spelling of an EPC tells besides its identity.
struct Spelling {
  /// Null unless it came from a tag or a tag URI. Only then is there a filter.
  const Encoding* encoding = nullptr;
  std::size_t filter = 0;
  /// 0 when it is unknown, as in a Digital Link.
  std::size_t prefix_length = 0;
};

/// A GS1 EPC taken apart. Every spelling is read into this, and written from it.
struct Identifier {
  const Scheme* scheme = nullptr;
  /// The identity, unescaped. The key comes first, in a barcode's order but with no check digit.
  std::array<std::string, kMostParts> parts;
  Spelling spelling;

  const std::string& key() const { return parts[0]; }
  const std::string& lastPart() const { return parts.at(scheme->part_count - 1); }

  /// These two need the length of the prefix.
  std::string_view companyPrefix() const;
  std::string reference() const;

  /// The reverse of those two. It also sets the length of the prefix.
  void setKey(std::string_view company_prefix, std::string_view reference);

  /// What the scheme forbids in it, or "".
  std::string fault() const;
};

/// What `rule` forbids in `part`, or "".
std::string faultOf(const PartRule& rule, std::string_view part);

bool isDigits(std::string_view text);

/// The value of digits with no leading zero; nothing for any other text, or beyond 64 bits.
std::optional<std::uint64_t> toInteger(std::string_view text);

/// The value of at most nineteen digits.
std::uint64_t valueOfDigits(std::string_view digits);

/// With zeros in front, to at least `width` digits. Zero has no digits when `width` is 0.
std::string toDigits(std::uint64_t number, std::size_t width = 1);

/// The GS1 check digit that follows `digits`.
char checkDigit(std::string_view digits);

/// Writes `%XX` for all but letters, digits and the characters of `kept`.
void appendEscaped(std::string& out, std::string_view text, std::string_view kept);

/// Undoes `%XX`. Throws Error.
std::string unescape(std::string_view text);

inline constexpr auto kPowersOfTen = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers.at(i) = powers.at(i - 1) * 10;
  return powers;
}();

}  // namespace edge::epc
