#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/epc/bits.h"
#include "core/epc/identifier.h"

/// The `urn:epc:` spellings. A parser is given what follows the URN's kind (`urn:epc:id:`), and
/// throws an Error that has only the cause.
namespace edge::epc {

inline constexpr std::string_view kIdUrn = "urn:epc:id:";
inline constexpr std::string_view kTagUrn = "urn:epc:tag:";
inline constexpr std::string_view kRawUrn = "urn:epc:raw:";
inline constexpr std::string_view kTagPatternUrn = "urn:epc:pat:";
inline constexpr std::string_view kIdPatternUrn = "urn:epc:idpat:";

/// Takes `start` off `text` if it is there, in any case.
bool consumeStart(std::string_view& text, std::string_view start);

/// A URN's scheme and its fields, still escaped and unchecked.
struct UrnFields {
  const Scheme* scheme = nullptr;
  /// These two are for a tag URI or a tag pattern.
  const Encoding* encoding = nullptr;
  std::string_view filter;
  /// A key with a company prefix makes two fields.
  std::vector<std::string_view> fields;
};

UrnFields splitIdUrn(std::string_view body);
UrnFields splitTagUrn(std::string_view body);

/// Throw Error for a company prefix or a filter that no tag can have.
void checkCompanyPrefix(std::string_view prefix);
std::size_t parseFilter(const Encoding& encoding, std::string_view filter);

Identifier parseUrn(const UrnFields& urn);
Epc parseRawUrn(std::string_view body);

/// `start`, the scheme, and the first `part_count` parts. Any later part becomes `*`. The length
/// of the company prefix must be known.
std::string formatUrn(std::string_view start, const Identifier& identifier,
                      std::size_t part_count = kMostParts);
/// The identifier must have an encoding.
std::string formatTagUrn(const Identifier& identifier);
std::string formatRawUrn(const Bits& bits, std::optional<std::uint8_t> afi);

}  // namespace edge::epc
