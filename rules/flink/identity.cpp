#include "rules/flink/identity.h"

#include <fmt/core.h>

#include "core/epc/packed.h"
#include "core/text.h"

namespace edge::rules::flink {
namespace {

/// After the header, the filter and the partition, a tag has a head and a tail, which each fit a
/// BIGINT. The head begins with the company prefix.
constexpr std::size_t kHeadBits = 58;
constexpr std::size_t kTailBits = 24;

struct TagColumns {
  explicit TagColumns(std::string_view name)
      : spelling(backticked(name)),
        partition(backticked(fmt::format("{}$partition", name))),
        head(backticked(fmt::format("{}$head", name))),
        tail(backticked(fmt::format("{}$tail", name))) {}

  Sql spelling;
  Sql partition;
  Sql head;
  Sql tail;
};

bool isPlain(const epc::Encoding& encoding) {
  return encoding.bits == epc::kShortTagBits && epc::isPlainNumbers(epc::schemeOf(encoding.scheme));
}

std::int64_t powerOfTwo(std::size_t bits) { return std::int64_t{1} << bits; }

Sql powerOfTen(const Sql& digits) { return fmt::format("CAST(POWER(10, {}) AS BIGINT)", digits); }

/// Flink has no function that reads hex. A 0 is not found, which gives 0.
Sql hexDigit(const Sql& hex, std::size_t place) {
  return fmt::format("LOCATE(SUBSTRING({}, {}, 1), '123456789ABCDEF')", hex, place);
}

Sql hexNumber(const Sql& hex, std::size_t first, std::size_t last) {
  std::vector<Sql> terms;
  for (std::size_t place = first; place <= last; ++place) {
    terms.push_back(fmt::format("{} * {}", hexDigit(hex, place),
                                integerLiteral(powerOfTwo(4 * (last - place)))));
  }
  return joined(terms, "\n    + ");
}

/// What one in the company prefix is worth in the head.
Sql prefixUnit(const TagColumns& tag) {
  std::vector<Sql> units;
  units.reserve(epc::kPrefixBits.size());
  for (const std::size_t bits : epc::kPrefixBits) {
    units.push_back(integerLiteral(powerOfTwo(kHeadBits - bits)));
  }
  return fmt::format("ARRAY[{}][{} + 1]", joined(units), tag.partition);
}

/// NULL for a tag that breaks the rules of its encoding.
Sql identityOfTag(const TagColumns& tag, const epc::Encoding& encoding) {
  const epc::Scheme& scheme = epc::schemeOf(encoding.scheme);
  const std::size_t key_digits = scheme.parts[0].longest;
  const Sql serial_unit = integerLiteral(powerOfTwo(kHeadBits - encoding.fields[0].bits));
  const Sql prefix = fmt::format("{} / {}", tag.head, prefixUnit(tag));
  const Sql reference = fmt::format("MOD({}, {}) / {}", tag.head, prefixUnit(tag), serial_unit);
  const Sql room =
      powerOfTen(fmt::format("{} + {}", key_digits - epc::kLongestPrefix, tag.partition));
  std::vector<Sql> valid{
      fmt::format("{} < {}", prefix,
                  powerOfTen(fmt::format("{} - {}", epc::kLongestPrefix, tag.partition))),
      fmt::format("{} < {}", reference, room)};
  const Sql key =
      scheme.prefix == epc::Prefix::kFirst
          ? fmt::format("{} * {} + {}", prefix, room, reference)
          : fmt::format("{1} / ({2} / 10) * {3} + {0} * ({2} / 10) + MOD({1}, {2} / 10)", prefix,
                        reference, room, epc::kPowersOfTen.at(key_digits - 1));
  Sql identity =
      fmt::format("'{} ' || LPAD(CAST({} AS STRING), {}, '0')", scheme.name, key, key_digits);
  if (scheme.part_count == 1) {
    valid.push_back(tag.tail + " = 0");
  } else {
    identity += fmt::format(" || ' ' || CAST(MOD({}, {}) * {} + {} AS STRING)", tag.head,
                            serial_unit, powerOfTwo(kTailBits), tag.tail);
  }
  return fmt::format("CASE WHEN {}\n        THEN {} END", allOf(valid), identity);
}

/// A WHEN for spellings that match `pattern`. The identity is its groups in the order of `key`,
/// and then the group `serial`, which is 0 for a scheme that has none.
Sql whenSpelt(const TagColumns& tag, const std::string& pattern, const Sql& scheme,
              std::initializer_list<int> key, int serial) {
  const auto group = [&](int number) {
    return fmt::format("REGEXP_EXTRACT({}, '^{}$', {})", tag.spelling, pattern, number);
  };
  std::vector<Sql> parts{textLiteral(scheme + " ")};
  for (const int number : key) parts.push_back(group(number));
  if (serial != 0) parts.push_back("' ' || " + group(serial));
  return fmt::format("WHEN REGEXP({}, '^{}$')\n      THEN {}", tag.spelling, pattern,
                     joined(parts, " || "));
}

/// Serials of these characters need no unescaping.
constexpr std::string_view kPlainSerial = "([0-9A-Za-z_-]+)";

Sql whenUri(const TagColumns& tag, const epc::Scheme& scheme) {
  const bool has_serial = scheme.part_count > 1;
  const std::string pattern =
      fmt::format("urn:epc:id:{}:([0-9]+)[.]([0-9]?)([0-9]*){}", scheme.name,
                  has_serial ? fmt::format("[.]{}", kPlainSerial) : "");
  const Sql name(scheme.name);
  const int serial = has_serial ? 4 : 0;
  return scheme.prefix == epc::Prefix::kFirst ? whenSpelt(tag, pattern, name, {1, 2, 3}, serial)
                                              : whenSpelt(tag, pattern, name, {2, 1, 3}, serial);
}

}  // namespace

std::string identityOf(const Epc& epc) {
  const std::optional<epc::Identifier> identifier = epc.identifier();
  if (!identifier) return "raw " + (epc.bitCount() % 8 == 0 ? toHex(epc.bytes()) : epc.text());
  std::string identity(identifier->scheme->name);
  for (std::size_t part = 0; part < identifier->scheme->part_count; ++part) {
    identity += " " + identifier->parts.at(part);
  }
  return identity;
}

std::vector<Sql> tagPartsOf(std::string_view name) {
  const TagColumns tag(name);
  const Sql fourth = hexDigit(tag.spelling, 4);
  return {fmt::format("MOD({}, 2) * 4 + {} / 4 AS {}", hexDigit(tag.spelling, 3), fourth,
                      tag.partition),
          fmt::format("MOD({}, 4) * {}\n    + {} AS {}", fourth, powerOfTwo(kHeadBits - 2),
                      hexNumber(tag.spelling, 5, 18), tag.head),
          fmt::format("{} AS {}", hexNumber(tag.spelling, 19, 24), tag.tail)};
}

std::vector<Sql> tagPartNamesOf(std::string_view name) {
  const TagColumns tag(name);
  return {tag.partition, tag.head, tag.tail};
}

Sql identityIn(std::string_view name) {
  const TagColumns tag(name);
  const Sql raw = "'raw ' || " + tag.spelling;
  std::vector<Sql> tags;
  std::vector<Sql> uris;
  std::vector<Sql> other_headers;
  for (const epc::Encoding& encoding : epc::kEncodings) {
    if (!isPlain(encoding)) {
      other_headers.push_back(fmt::format("{:02X}", encoding.header));
      continue;
    }
    tags.push_back(
        fmt::format("WHEN '{:02X}' THEN {}", encoding.header, identityOfTag(tag, encoding)));
    uris.push_back(whenUri(tag, epc::schemeOf(encoding.scheme)));
  }
  for (const epc::Encoding& encoding : epc::kPlusEncodings) {
    other_headers.push_back(fmt::format("{:02X}", encoding.header));
  }
  const std::string links = "https://id[.]gs1[.]org/";
  uris.push_back(whenSpelt(tag, fmt::format("{}01/([0-9]{{13}})[0-9]/21/{}", links, kPlainSerial),
                           "sgtin", {1}, 2));
  uris.push_back(whenSpelt(tag, links + "00/([0-9]{17})[0-9]", "sscc", {1}, 0));
  return fmt::format(
      "CASE WHEN REGEXP({0}, '^(?!{1})[0-9A-F]+$') THEN COALESCE(\n"
      "      CASE WHEN CHAR_LENGTH({0}) >= {2} AND {3} < {4} THEN CASE SUBSTRING({0}, 1, 2)\n"
      "      {5} END END, {6})\n    {7} END",
      tag.spelling, joined(other_headers, "|"), epc::kShortTagBits / 4, tag.partition,
      epc::kPrefixBits.size(), joined(tags, "\n      "), raw, joined(uris, "\n    "));
}

}  // namespace edge::rules::flink
