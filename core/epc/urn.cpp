#include "core/epc/urn.h"

#include <fmt/core.h>

#include "core/error.h"
#include "core/text.h"

namespace edge::epc {
namespace {

constexpr std::string_view kKeptInUrn = "!'()*+,-.:;=_";

/// What stands before `mark`. Both are taken off `text`.
std::optional<std::string_view> takeUntil(std::string_view& text, char mark) {
  const std::size_t end = text.find(mark);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(end + 1);
  return taken;
}

template <typename Table>
const auto& takeNamed(std::string_view& body, const Table& table) {
  const std::string_view name = takeUntil(body, ':').value_or(body);
  for (const auto& row : table) {
    if (equalsIgnoringCase(row.name, name)) return row;
  }
  std::vector<std::string_view> names;
  names.reserve(table.size());
  for (const auto& row : table) names.push_back(row.name);
  throw Error(fmt::format("unknown scheme {}{}", quote(name), didYouMean(name, names)));
}

/// Only the last field may hold dots of its own.
void splitFields(UrnFields& urn, std::string_view body) {
  const bool has_filter = urn.encoding != nullptr && urn.encoding->filter_bits > 0;
  const std::size_t count =
      urn.scheme->part_count + (urn.scheme->hasPrefix() ? 1 : 0) + (has_filter ? 1 : 0);
  urn.fields.reserve(count);
  while (urn.fields.size() + 1 < count) {
    const auto field = takeUntil(body, '.');
    if (!field) {
      throw Error(fmt::format("it needs {} fields separated by dots{}", count,
                              has_filter ? ", the filter first" : ""));
    }
    urn.fields.push_back(*field);
  }
  urn.fields.push_back(body);
  if (has_filter) {
    urn.filter = urn.fields.front();
    urn.fields.erase(urn.fields.begin());
  }
}

void appendUrnFields(std::string& out, const Identifier& identifier, std::size_t part_count) {
  if (identifier.scheme->hasPrefix()) {
    out += identifier.companyPrefix();
    out += '.';
    appendEscaped(out, identifier.reference(), kKeptInUrn);
  } else {
    out += identifier.key();
  }
  for (std::size_t i = 1; i < identifier.scheme->part_count; ++i) {
    out += '.';
    appendEscaped(out, i < part_count ? std::string_view(identifier.parts.at(i)) : "*", kKeptInUrn);
  }
}

}  // namespace

bool consumeStart(std::string_view& text, std::string_view start) {
  if (!equalsIgnoringCase(text.substr(0, start.size()), start)) return false;
  text.remove_prefix(start.size());
  return true;
}

UrnFields splitIdUrn(std::string_view body) {
  UrnFields urn{.scheme = &takeNamed(body, kSchemes)};
  splitFields(urn, body);
  return urn;
}

UrnFields splitTagUrn(std::string_view body) {
  const Encoding& encoding = takeNamed(body, kEncodings);
  UrnFields urn{.scheme = &schemeOf(encoding.scheme), .encoding = &encoding};
  splitFields(urn, body);
  return urn;
}

void checkCompanyPrefix(std::string_view prefix) {
  if (isDigits(prefix) && prefix.size() >= kShortestPrefix && prefix.size() <= kLongestPrefix)
    return;
  throw Error(fmt::format("the company prefix {} is not {} to {} digits", quote(prefix),
                          kShortestPrefix, kLongestPrefix));
}

std::size_t parseFilter(const Encoding& encoding, std::string_view filter) {
  if (encoding.filter_bits == 0) return 0;
  const auto number = toInteger(filter);
  if (number && *number >> encoding.filter_bits == 0) return static_cast<std::size_t>(*number);
  throw Error(fmt::format("the filter {} is not a number from 0 to {}", quote(filter),
                          (1 << encoding.filter_bits) - 1));
}

Identifier parseUrn(const UrnFields& urn) {
  const Scheme& scheme = *urn.scheme;
  Identifier identifier{.scheme = &scheme};
  if (urn.encoding != nullptr) {
    identifier.spelling = {urn.encoding, parseFilter(*urn.encoding, urn.filter)};
  }
  std::size_t part = 0;
  auto field = urn.fields.begin();
  if (scheme.hasPrefix()) {
    checkCompanyPrefix(urn.fields[0]);
    identifier.setKey(urn.fields[0], unescape(urn.fields[1]));
    if (scheme.hasCheckDigit() && identifier.key().size() != scheme.parts[0].longest) {
      throw Error(
          fmt::format("the company prefix and the reference need {} digits together, not {}",
                      scheme.parts[0].longest, identifier.key().size()));
    }
    part = 1;
    field += 2;
  }
  for (; field != urn.fields.end(); ++field) identifier.parts.at(part++) = unescape(*field);
  if (const std::string fault = identifier.fault(); !fault.empty()) throw Error(fault);
  return identifier;
}

Epc parseRawUrn(std::string_view body) {
  const auto size = toInteger(takeUntil(body, '.').value_or(""));
  std::optional<std::uint8_t> afi;
  if (auto field = takeUntil(body, '.')) {
    const auto code = consumeStart(*field, "x") ? fromHex(*field) : std::nullopt;
    if (!code || code->size() != 1) throw Error("an ISO tag is written urn:epc:raw:BITS.xAFI.xHEX");
    afi = code->front();
  }
  const bool has_x = consumeStart(body, "x");
  const auto bytes = fromHex(std::string(body.size() % 2, '0').append(body));
  if (!size || !has_x || !bytes) throw Error("a raw URI is written urn:epc:raw:BITS.xHEX");
  if (*size > Epc::kMostBits) throw Error(fmt::format("it has more than {} bits", Epc::kMostBits));
  const auto count = static_cast<std::size_t>(*size);
  // The digits are one number, so the padding is in front.
  const Bits padded(*bytes, bytes->size() * 8);
  if (body.size() != (count + 3) / 4 || padded.read(0, padded.size() - count) != 0) {
    throw Error(fmt::format("its hex digits do not make {} bits", count));
  }
  Bits bits;
  for (std::size_t i = padded.size() - count; i < padded.size(); ++i) {
    bits.append(padded.read(i, 1), 1);
  }
  return afi ? Epc::fromIsoBits(bits.bytes(), count, *afi) : Epc::fromBits(bits.bytes(), count);
}

std::string formatUrn(std::string_view start, const Identifier& identifier,
                      std::size_t part_count) {
  // Enough for nearly every EPC, so that the text grows only once.
  constexpr std::size_t kUsualSize = 63;
  std::string urn;
  urn.reserve(kUsualSize);
  urn.append(start).append(identifier.scheme->name) += ':';
  appendUrnFields(urn, identifier, part_count);
  return urn;
}

std::string formatTagUrn(const Identifier& identifier) {
  const Spelling& spelling = identifier.spelling;
  std::string urn = fmt::format("{}{}:", kTagUrn, spelling.encoding->name);
  if (spelling.encoding->filter_bits > 0) urn += fmt::format("{}.", spelling.filter);
  appendUrnFields(urn, identifier, kMostParts);
  return urn;
}

std::string formatRawUrn(const Bits& bits, std::optional<std::uint8_t> afi) {
  Bits padded;
  padded.padTo(bits.bytes().size() * 8 - bits.size());
  for (std::size_t i = 0; i < bits.size(); i += 64) {
    const std::size_t count = std::min<std::size_t>(64, bits.size() - i);
    padded.append(bits.read(i, count), count);
  }
  const std::string hex = toHex(padded.bytes());
  return fmt::format("{}{}{}.x{}", kRawUrn, bits.size(), afi ? fmt::format(".x{:02X}", *afi) : "",
                     hex.substr(hex.size() - (bits.size() + 3) / 4));
}

}  // namespace edge::epc
