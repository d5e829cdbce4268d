#include "core/epc/parts.h"

#include <algorithm>

#include "core/epc/identifier.h"
#include "core/epc/plus.h"
#include "core/epc/urn.h"

namespace edge::epc {
namespace {

std::optional<Identifier> withSerial(const Epc& epc) {
  auto identifier = epc.identifier();
  if (identifier && identifier->scheme->part_count == 1) identifier.reset();
  return identifier;
}

}  // namespace

std::string_view schemeName(const Epc& epc) {
  if (const auto identifier = epc.identifier()) return identifier->scheme->name;
  return epc.empty() ? "" : "raw";
}

std::optional<std::string> gtin(const Epc& epc) {
  const auto identifier = epc.identifier();
  if (!identifier) return std::nullopt;
  const SchemeId scheme = identifier->scheme->id;
  if (scheme != SchemeId::kSgtin && scheme != SchemeId::kItip) return std::nullopt;
  return identifier->key() + checkDigit(identifier->key());
}

std::optional<std::string> serial(const Epc& epc) {
  const auto identifier = withSerial(epc);
  if (!identifier) return std::nullopt;
  return identifier->lastPart();
}

std::optional<std::string> companyPrefix(const Epc& epc) {
  const auto identifier = epc.identifier();
  if (!identifier || identifier->spelling.prefix_length == 0) return std::nullopt;
  return std::string(identifier->companyPrefix());
}

std::optional<int> filter(const Epc& epc) {
  const auto identifier = epc.identifier();
  if (!identifier) return std::nullopt;
  const Spelling& spelling = identifier->spelling;
  if (spelling.encoding == nullptr || spelling.encoding->filter_bits == 0) return std::nullopt;
  return static_cast<int>(spelling.filter);
}

Extras extrasOf(const Epc& epc) {
  if (epc.afi()) return {};
  std::array<std::uint8_t, Epc::kMostBits / 8> room{};
  auto tag = decodePlus({epc.bytesInto(room), epc.bitCount()});
  return tag ? std::move(tag->extras) : Extras();
}

std::optional<std::string> dataOf(const Epc& epc, std::string_view ai) {
  const Extras extras = extrasOf(epc);
  const auto found = std::ranges::find(extras.data, ai, &Element::ai);
  if (found == extras.data.end()) return std::nullopt;
  return found->value;
}

std::optional<std::string> identityLink(const Epc& epc) {
  const auto identifier = epc.identifier();
  if (!identifier || identifier->scheme->ai.empty()) return std::nullopt;
  return formatDigitalLink(*identifier);
}

std::optional<std::string> classUri(const Epc& epc) {
  const auto identifier = withSerial(epc);
  if (!identifier || (identifier->scheme->hasPrefix() && identifier->spelling.prefix_length == 0)) {
    return std::nullopt;
  }
  return formatUrn(kIdPatternUrn, *identifier, identifier->scheme->part_count - 1);
}

std::optional<std::string> classLink(const Epc& epc) {
  const auto identifier = withSerial(epc);
  if (!identifier || identifier->scheme->ai.empty()) return std::nullopt;
  return formatDigitalLink(*identifier, /*with_serial=*/false);
}

}  // namespace edge::epc
