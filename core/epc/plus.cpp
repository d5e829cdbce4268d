#include "core/epc/plus.h"

#include "core/epc/plus_data.h"
#include "core/epc/plus_host.h"

namespace edge::epc {
namespace {

/// The AI of the date that a DSGTIN begins with, by its four bits of type.
constexpr std::array<std::string_view, 7> kLeadingDates{"11", "13",   "15",  "16",
                                                        "17", "7006", "7007"};

PlusField plusFieldOf(const Scheme& scheme, std::size_t part) {
  const PartRule& rule = scheme.parts.at(part);
  const auto length = static_cast<std::uint8_t>(rule.longest);
  if (rule.fixedLength()) return {PlusCoding::kNibbles, length};
  if (part == 0) return {PlusCoding::kDelimited, length};
  return {rule.alphabet == Alphabet::kGs1 ? PlusCoding::kText : PlusCoding::kDigits, length};
}

bool readPlusIdentity(PlusReader& reader, Identifier& identifier) {
  const Scheme& scheme = *identifier.scheme;
  if (scheme.id == SchemeId::kGrai && reader.number(4) != 0) return false;
  for (std::size_t part = 0; part < scheme.part_count; ++part) {
    identifier.parts.at(part) = reader.read(plusFieldOf(scheme, part));
    if (!reader.valid()) return false;
    if (part == 0 && scheme.hasCheckDigit() &&
        reader.number(4) != static_cast<std::uint64_t>(checkDigit(identifier.key()) - '0')) {
      return false;
    }
  }
  // Home-made tags count up from zeros, and would all have this one key.
  if (identifier.key().find_first_not_of('0') == std::string::npos) return false;
  if (scheme.id == SchemeId::kSgln && identifier.parts[1].empty()) identifier.parts[1] = "0";
  return identifier.fault().empty();
}

}  // namespace

std::optional<PlusTag> decodePlus(const Bits& bits) {
  PlusReader reader(bits);
  const Encoding* encoding = plusEncodingOf(reader.number(8));
  if (encoding == nullptr) return std::nullopt;
  const bool has_data = reader.number(1) != 0;
  const auto filter = static_cast<std::size_t>(reader.number(encoding->filter_bits));
  PlusTag tag{{.scheme = &schemeOf(encoding->scheme), .spelling = {encoding, filter}}, {}};
  if (encoding->name.starts_with("dsgtin")) {
    const auto type = static_cast<std::size_t>(reader.number(4));
    if (type >= kLeadingDates.size()) return std::nullopt;
    tag.extras.data.push_back(
        {std::string(kLeadingDates.at(type)), reader.read({PlusCoding::kDate})});
  }
  if (!readPlusIdentity(reader, tag.identifier)) return std::nullopt;
  if (encoding->name.ends_with("++")) tag.extras.host = readPlusHost(reader);
  // Padding that is not blank gives away most home-made tags that got this far by chance.
  if (!reader.valid() || (!has_data && !reader.wordEndsBlank())) return std::nullopt;
  while (has_data && !reader.restIsBlank()) {
    std::optional<Element> element = readPlusElement(reader);
    if (!element) break;
    tag.extras.data.push_back(std::move(*element));
  }
  return tag;
}

}  // namespace edge::epc
