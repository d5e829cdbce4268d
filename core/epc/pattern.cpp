#include "core/epc/pattern.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "core/epc/hex.h"
#include "core/epc/packed.h"
#include "core/epc/urn.h"
#include "core/error.h"

namespace edge::epc {

/// What one field of a pattern accepts.
struct Term {
  bool any = true;
  /// Set for a single value.
  std::optional<std::string> text;
  /// The numbers that it accepts; none when `low` is above `high`.
  std::uint64_t low = 0;
  std::uint64_t high = std::numeric_limits<std::uint64_t>::max();
  /// The field has a fixed count of digits, so leading zeros are only padding.
  bool padded = false;

  bool accepts(std::uint64_t number) const { return number >= low && number <= high; }

  bool accepts(const std::string& value) const {
    if (any) return true;
    if (text) return value == *text;
    const auto number = padded ? valueOfDigits(value) : toInteger(value);
    return number && accepts(*number);
  }
};

namespace {

std::uint64_t parseBound(std::string_view digits) {
  if (digits.empty() || digits.size() >= kPowersOfTen.size() || !isDigits(digits)) {
    throw Error("a range is two numbers, such as [10-99]");
  }
  return valueOfDigits(digits);
}

Term parseTerm(std::string_view field, const PartRule& rule) {
  if (field == "*") return {};
  Term term{.any = false, .padded = rule.fixedLength()};
  if (field.starts_with('[') && field.ends_with(']')) {
    const std::string_view bounds = field.substr(1, field.size() - 2);
    const std::size_t dash = std::min(bounds.find('-'), bounds.size());
    term.low = parseBound(bounds.substr(0, dash));
    term.high = parseBound(bounds.substr(std::min(dash + 1, bounds.size())));
    if (term.low > term.high) throw Error(fmt::format("the range {} is empty", field));
    return term;
  }
  term.text = unescape(field);
  if (const std::string fault = faultOf(rule, *term.text); !fault.empty()) throw Error(fault);
  const auto number = term.padded ? valueOfDigits(*term.text) : toInteger(*term.text);
  term.low = number.value_or(1);
  term.high = number.value_or(0);
  return term;
}

bool beginsWith(const Bits& bits, const Bits& start) {
  for (std::size_t at = 0; at < start.size(); at += 64) {
    const std::size_t count = std::min<std::size_t>(64, start.size() - at);
    if (bits.read(at, count) != start.read(at, count)) return false;
  }
  return true;
}

}  // namespace

struct Pattern::Terms {
  explicit Terms(const Bits& start);
  explicit Terms(const UrnFields& urn);

  bool matchesHex(const Epc& epc) const;
  bool matchesFields(const Epc& epc) const;

  /// For a hex prefix, which has no scheme. The mask and the value cover its first 96 bits.
  Bits hex;
  Bits96 hex_mask;
  Bits96 hex_value;

  const Scheme* scheme = nullptr;
  const Encoding* encoding = nullptr;
  Term filter;
  /// 0 when any company prefix will do.
  std::size_t prefix_length = 0;
  /// One for each field of the URN.
  std::vector<Term> fields;
};

Pattern::Terms::Terms(const Bits& start)
    : hex(start), hex_value{start.read(0, 64), static_cast<std::uint32_t>(start.read(64, 32))} {
  Bits ones;
  while (ones.size() < start.size()) ones.append(0xF, 4);
  hex_mask = {ones.read(0, 64), static_cast<std::uint32_t>(ones.read(64, 32))};
}

Pattern::Terms::Terms(const UrnFields& urn) : scheme(urn.scheme), encoding(urn.encoding) {
  if (encoding != nullptr && encoding->filter_bits > 0) {
    filter = parseTerm(urn.filter, {"filter", Alphabet::kInteger, 1, 2});
    if (filter.text) parseFilter(*encoding, *filter.text);
  }
  std::size_t part = 0;
  if (scheme->hasPrefix()) {
    if (urn.fields[0] != "*") {
      checkCompanyPrefix(urn.fields[0]);
      prefix_length = urn.fields[0].size();
    } else if (urn.fields[1] != "*") {
      throw Error("with * for the company prefix, the reference must be * too");
    }
    const PartRule& key = scheme->parts.at(part++);
    const std::size_t left = key.longest - prefix_length;
    fields = {
        parseTerm(urn.fields[0],
                  {"company prefix", Alphabet::kDigits, prefix_length, prefix_length}),
        parseTerm(urn.fields[1], {"reference", key.alphabet, key.fixedLength() ? left : 1, left})};
  }
  for (; part < scheme->part_count; ++part) {
    fields.push_back(parseTerm(urn.fields.at(fields.size()), scheme->parts.at(part)));
  }
}

bool Pattern::Terms::matchesHex(const Epc& epc) const {
  if (epc.bitCount() < hex.size()) return false;
  if (epc.cell_.shared()) return beginsWith({epc.bytes(), epc.bitCount()}, hex);
  const Bits96 tag = shortTagOf(epc.cell_);
  return Bits96{tag.first & hex_mask.first, tag.last & hex_mask.last} == hex_value;
}

bool Pattern::Terms::matchesFields(const Epc& epc) const {
  if (familyOf(epc.cell_) != familyOf(scheme->id)) return false;
  if (encoding != nullptr) {
    const Spelling spelling = spellingOf(epc.cell_);
    if (spelling.encoding != encoding || !filter.accepts(spelling.filter)) return false;
    if (prefix_length != 0 && spelling.prefix_length != prefix_length) return false;
  }
  // The key is cut where the pattern's prefix ends, so that equal EPCs match alike.
  if (isPlainNumbers(*scheme) && !epc.cell_.shared()) {
    const PlainNumbers numbers = plainNumbersOf(*scheme, payloadOf(epc.cell_), prefix_length);
    return fields[0].accepts(numbers.company_prefix) && fields[1].accepts(numbers.reference) &&
           (fields.size() == 2 || fields[2].accepts(numbers.serial));
  }
  Identifier identifier = *epc.identifier();
  std::size_t part = 0;
  auto term = fields.begin();
  if (scheme->hasPrefix()) {
    identifier.spelling.prefix_length = prefix_length;
    if (!fields[0].accepts(std::string(identifier.companyPrefix()))) return false;
    if (!fields[1].accepts(identifier.reference())) return false;
    part = 1;
    term += 2;
  }
  return std::all_of(term, fields.end(),
                     [&](const Term& next) { return next.accepts(identifier.parts.at(part++)); });
}

Pattern Pattern::parse(std::string_view text) {
  try {
    std::string_view body = text;
    if (consumeStart(body, kIdPatternUrn))
      return Pattern(std::make_shared<Terms>(splitIdUrn(body)));
    if (consumeStart(body, kTagPatternUrn))
      return Pattern(std::make_shared<Terms>(splitTagUrn(body)));
    if (body.ends_with('*')) body.remove_suffix(1);
    if (const auto start = parseHexDigits(body); start && start->size() > 0) {
      return Pattern(std::make_shared<Terms>(*start));
    }
    throw Error("expected urn:epc:idpat:, urn:epc:pat: or the first hex digits of a tag");
  } catch (const Error& cause) {
    throw Error(fmt::format("{} is not an EPC pattern: {}", quote(text), cause.what()));
  }
}

bool Pattern::matches(const Epc& epc) const {
  return terms_->scheme == nullptr ? terms_->matchesHex(epc) : terms_->matchesFields(epc);
}

}  // namespace edge::epc
