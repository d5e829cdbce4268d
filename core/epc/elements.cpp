#include "core/epc/elements.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "core/epc/urn.h"
#include "core/error.h"

namespace edge::epc {
namespace {

constexpr char kGroupSeparator = '\x1D';
constexpr std::size_t kGtinLength = 14;
constexpr std::string_view kNoExtension = "0";

const Scheme* schemeWithAi(std::string_view ai) {
  const auto* found = std::ranges::find(kSchemes, ai, &Scheme::ai);
  return ai.empty() || found == kSchemes.end() ? nullptr : found;
}

/// A GRAI has thirteen digits, but its element has a zero before them.
std::string_view paddingOf(const Scheme& scheme) { return scheme.id == SchemeId::kGrai ? "0" : ""; }

/// How many parts share the key's element.
std::size_t joinedParts(const Scheme& scheme) {
  return scheme.part_count - (scheme.serial_ai.empty() ? 0 : 1);
}

/// Takes a key and its check digit off `value`.
std::string takeCheckedKey(const Scheme& scheme, std::string& value) {
  const PartRule& rule = scheme.parts[0];
  const std::size_t size = value.size();
  if (scheme.id == SchemeId::kSgtin && (size == 8 || size == 12 || size == 13)) {
    value.insert(0, kGtinLength - size, '0');
  }
  if (!value.starts_with(paddingOf(scheme))) throw Error("the value of AI 8003 must begin with 0");
  value.erase(0, paddingOf(scheme).size());
  const std::size_t length = rule.longest + 1;
  const bool too_long = joinedParts(scheme) == 1 && value.size() > length;
  if (value.size() < length || too_long || !isDigits(value.substr(0, length))) {
    throw Error(fmt::format("the {} needs {} digits", rule.name, length));
  }
  std::string key = value.substr(0, rule.longest);
  if (value[rule.longest] != checkDigit(key)) {
    throw Error(fmt::format("the check digit of the {} is {}, but should be {}", rule.name,
                            value[rule.longest], checkDigit(key)));
  }
  value.erase(0, length);
  return key;
}

/// A label may have several keys. An SSCC then names the thing, and a GTIN only what it holds.
const Element& keyAmong(const std::vector<Element>& elements) {
  auto found = std::ranges::find(elements, schemeOf(SchemeId::kSscc).ai, &Element::ai);
  for (const Scheme& scheme : kSchemes) {
    if (found == elements.end()) found = std::ranges::find(elements, scheme.ai, &Element::ai);
  }
  if (found == elements.end()) throw Error("it has no GS1 key, such as 01 (GTIN) or 00 (SSCC)");
  return *found;
}

Identifier identify(const std::vector<Element>& elements) {
  const Element& key = keyAmong(elements);
  const Scheme& scheme = *schemeWithAi(key.ai);
  Identifier identifier{.scheme = &scheme};
  std::string rest = key.value;
  identifier.parts[0] = scheme.hasCheckDigit() ? takeCheckedKey(scheme, rest) : rest;
  for (std::size_t i = 1; i < joinedParts(scheme); ++i) {
    const bool last = i + 1 == joinedParts(scheme);
    identifier.parts.at(i) = last ? rest : rest.substr(0, scheme.parts.at(i).longest);
    rest.erase(0, identifier.parts.at(i).size());
  }
  std::string& serial = identifier.parts.at(scheme.part_count - 1);
  if (!scheme.serial_ai.empty()) {
    const auto given = std::ranges::find(elements, scheme.serial_ai, &Element::ai);
    if (given != elements.end()) {
      serial = given->value;
    } else if (scheme.id == SchemeId::kSgln) {
      serial = kNoExtension;
    }
  }
  if (serial.empty() && scheme.part_count > 1) {
    throw Error(
        fmt::format("a {} with no serial names a class, not one thing", scheme.parts[0].name));
  }
  if (const std::string fault = identifier.fault(); !fault.empty()) throw Error(fault);
  return identifier;
}

/// The length of the AI in brackets with which `text` begins, or 0.
std::size_t bracketedAi(std::string_view text) {
  if (!text.starts_with('(')) return 0;
  const std::size_t end = text.substr(0, 6).find(')');
  return end != std::string_view::npos && end >= 3 && isDigits(text.substr(1, end - 1)) ? end - 1
                                                                                        : 0;
}

std::vector<Element> splitBracketed(std::string_view text) {
  std::vector<Element> elements;
  while (!text.empty()) {
    if (const std::size_t length = bracketedAi(text); length > 0) {
      elements.push_back({std::string(text.substr(1, length)), ""});
      text.remove_prefix(length + 2);
      continue;
    }
    if (elements.empty()) throw Error("an element string begins with an AI, such as (01)");
    // Labels print digits in groups, and no value may hold a space.
    if (text.front() != ' ') elements.back().value += text.front();
    text.remove_prefix(1);
  }
  return elements;
}

/// The size, with its AI, of an element that needs no separator after it; else npos.
std::size_t predefinedSize(std::string_view text) {
  if (text.size() < 2 || !isDigits(text.substr(0, 2))) throw Error("an AI is not digits");
  const std::uint64_t start = valueOfDigits(text.substr(0, 2));
  if (start == 0) return 20;
  if (start <= 3 || start == 41) return 16;
  if (start == 4) return 18;
  if (start >= 11 && start <= 19) return 8;
  if (start == 20) return 4;
  if (start >= 31 && start <= 36) return 10;
  return std::string_view::npos;
}

std::vector<Element> splitScanned(std::string_view text) {
  std::vector<Element> elements;
  while (!text.empty()) {
    if (text.front() == kGroupSeparator) {
      text.remove_prefix(1);
      continue;
    }
    const auto element = text.substr(0, std::min(predefinedSize(text), text.find(kGroupSeparator)));
    text.remove_prefix(element.size());
    // No AI is the start of another, so those that matter here can be told without a full list.
    for (const Scheme& scheme : kSchemes) {
      for (const std::string_view ai : {scheme.ai, scheme.serial_ai}) {
        if (ai.empty() || !element.starts_with(ai)) continue;
        elements.push_back({std::string(ai), std::string(element.substr(ai.size()))});
      }
    }
  }
  return elements;
}

std::string keyElementOf(const Identifier& identifier, std::size_t part_count) {
  const Scheme& scheme = *identifier.scheme;
  std::string value = std::string(paddingOf(scheme)) + identifier.key();
  if (scheme.hasCheckDigit()) value += checkDigit(identifier.key());
  for (std::size_t i = 1; i < std::min(part_count, joinedParts(scheme)); ++i) {
    value += identifier.parts.at(i);
  }
  return value;
}

bool hasSerialElement(const Identifier& identifier) {
  if (identifier.scheme->id == SchemeId::kSgln) return identifier.lastPart() != kNoExtension;
  return !identifier.scheme->serial_ai.empty();
}

/// Among further data, an element that names a thing would be taken for the identity.
bool isFurtherData(const Element& element, const Scheme& scheme) {
  return schemeWithAi(element.ai) == nullptr && element.ai != scheme.serial_ai;
}

/// A product's variant and its lot go in a link's path, in this order, and all else in its query.
std::span<const std::string_view> qualifiersOf(const Scheme& scheme) {
  static constexpr std::array<std::string_view, 2> kOfProducts{"22", "10"};
  if (scheme.id != SchemeId::kSgtin && scheme.id != SchemeId::kItip) return {};
  return kOfProducts;
}

}  // namespace

Identifier parseElementString(std::string_view text) {
  if (!text.starts_with(']')) return identify(splitBracketed(text));
  for (const std::string_view symbology : {"]C1", "]e0", "]d2", "]Q3", "]J1"}) {
    if (text.starts_with(symbology)) return identify(splitScanned(text.substr(symbology.size())));
  }
  throw Error(fmt::format("{} does not mark a GS1 barcode", quote(text.substr(0, 3))));
}

bool isMeantAsDigitalLink(std::string_view uri) {
  // Nearly all keys begin with so many, and a private path such as /dock/01/5 does not.
  constexpr std::size_t kLeadingDigits = 6;
  if (!consumeStart(uri, "https://") && !consumeStart(uri, "http://")) return false;
  uri = uri.substr(0, uri.find_first_of("?#"));
  std::string_view previous;
  for (std::size_t slash = 0; (slash = uri.find('/')) != std::string_view::npos;) {
    uri.remove_prefix(slash + 1);
    const std::string_view segment = uri.substr(0, uri.find('/'));
    if (segment.size() >= kLeadingDigits && isDigits(segment.substr(0, kLeadingDigits)) &&
        schemeWithAi(previous) != nullptr) {
      return true;
    }
    previous = segment;
  }
  return false;
}

Identifier parseDigitalLink(std::string_view text) {
  text = text.substr(0, text.find_first_of("?#"));
  const std::vector<std::string> path =
      absl::StrSplit(absl::string_view(text.data(), text.size()), '/', absl::SkipEmpty());
  // Any stem may follow the host, so the pairs are read from the end, back to the key.
  std::vector<Element> elements;
  for (std::size_t end = path.size(); end >= 3 && isDigits(path[end - 2]); end -= 2) {
    elements.push_back({path[end - 2], unescape(path[end - 1])});
    if (schemeWithAi(path[end - 2]) == nullptr) continue;
    if (end >= 5 && elements.size() == 1 &&
        path[end - 4] == schemeWithAi(path[end - 2])->serial_ai) {
      throw Error("in a Digital Link the key comes before the serial");
    }
    break;
  }
  return identify(elements);
}

std::string formatElementString(const Identifier& identifier, const Extras& extras) {
  const Scheme& scheme = *identifier.scheme;
  std::string text = fmt::format("({}){}", scheme.ai, keyElementOf(identifier, kMostParts));
  if (hasSerialElement(identifier)) {
    text += fmt::format("({}){}", scheme.serial_ai, identifier.lastPart());
  }
  for (const Element& element : extras.data) {
    if (isFurtherData(element, scheme)) text += fmt::format("({}){}", element.ai, element.value);
  }
  return text;
}

std::string formatDigitalLink(const Identifier& identifier, bool with_serial,
                              const Extras& extras) {
  const Scheme& scheme = *identifier.scheme;
  std::string link = extras.host.empty() ? std::string(kLinkHost) : "https://" + extras.host;
  link.append("/").append(scheme.ai).append("/");
  appendEscaped(link, keyElementOf(identifier, scheme.part_count - (with_serial ? 0 : 1)),
                kKeptInLink);
  for (const std::string_view ai : qualifiersOf(scheme)) {
    const auto qualifier = std::ranges::find(extras.data, ai, &Element::ai);
    if (qualifier == extras.data.end()) continue;
    link.append("/").append(ai).append("/");
    appendEscaped(link, qualifier->value, kKeptInLink);
  }
  if (with_serial && hasSerialElement(identifier)) {
    link.append("/").append(scheme.serial_ai).append("/");
    appendEscaped(link, identifier.lastPart(), kKeptInLink);
  }
  char mark = '?';
  for (const Element& element : extras.data) {
    if (std::ranges::count(qualifiersOf(scheme), element.ai) > 0) continue;
    (link += std::exchange(mark, '&')).append(element.ai) += '=';
    appendEscaped(link, element.value, kKeptInLink);
  }
  return link;
}

}  // namespace edge::epc
