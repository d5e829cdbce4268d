#include "core/epc/identifier.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/error.h"
#include "core/text.h"

namespace edge::epc {
namespace {

/// GS1 gives out no shorter prefix, though a tag cannot hold one of fewer than six digits.
constexpr std::size_t kShortestIssuedPrefix = 4;

bool isAllowed(Alphabet alphabet, char letter, std::size_t position) {
  const auto among = [letter](std::string_view marks) {
    return marks.find(letter) != std::string_view::npos;
  };
  if (absl::ascii_isdigit(letter)) return true;
  const bool capital = absl::ascii_isupper(letter);
  switch (alphabet) {
    case Alphabet::kDigits:
    case Alphabet::kInteger:
      break;
    case Alphabet::kGs1:
      return absl::ascii_isalpha(letter) || among("!\"%&'()*+,-./:;<=>?_");
    case Alphabet::kPartNumber:
      return capital || among("#-/");
    case Alphabet::kCage:
      return capital && !among("IO");
    case Alphabet::kAdiPart:
      return capital || among("-/");
    case Alphabet::kAdiSerial:
      return capital || among(position == 0 ? "#-/" : "-/");
  }
  return false;
}

std::size_t prefixStart(const Scheme& scheme) {
  return scheme.prefix == Prefix::kAfterOneDigit ? 1 : 0;
}

}  // namespace

std::string_view Identifier::companyPrefix() const {
  return std::string_view(key()).substr(prefixStart(*scheme), spelling.prefix_length);
}

std::string Identifier::reference() const {
  std::string rest = key();
  rest.erase(prefixStart(*scheme), spelling.prefix_length);
  return rest;
}

void Identifier::setKey(std::string_view company_prefix, std::string_view reference) {
  parts[0] = reference;
  parts[0].insert(std::min(prefixStart(*scheme), reference.size()), company_prefix);
  spelling.prefix_length = company_prefix.size();
}

std::string Identifier::fault() const {
  for (std::size_t i = 0; i < scheme->part_count; ++i) {
    std::string found = faultOf(scheme->parts.at(i), parts.at(i));
    if (!found.empty()) return found;
  }
  if (!scheme->hasPrefix() || scheme->hasCheckDigit()) return {};
  if (!isDigits(std::string_view(key()).substr(0, kShortestIssuedPrefix))) {
    return fmt::format("the {} does not begin with a company prefix", scheme->parts[0].name);
  }
  return key().size() > spelling.prefix_length ? "" : "nothing follows the company prefix";
}

std::string faultOf(const PartRule& rule, std::string_view part) {
  if (part.empty() && rule.shortest > 0) return fmt::format("the {} is missing", rule.name);
  for (std::size_t i = 0; i < part.size(); ++i) {
    if (isAllowed(rule.alphabet, part[i], i)) continue;
    if (!absl::ascii_isascii(part[i])) return fmt::format("the {} is not ASCII", rule.name);
    return fmt::format("the {} may not hold {}", rule.name, quote(part.substr(i, 1)));
  }
  if (part.size() < rule.shortest || part.size() > rule.longest) {
    const std::string wanted = rule.fixedLength()
                                   ? std::to_string(rule.longest)
                                   : fmt::format("{} to {}", rule.shortest, rule.longest);
    return fmt::format("the {} needs {} characters, not {}", rule.name, wanted, part.size());
  }
  if (rule.alphabet == Alphabet::kInteger && !toInteger(part)) {
    return fmt::format("the {} may not begin with 0", rule.name);
  }
  if (rule.alphabet == Alphabet::kAdiSerial && part == "#") return "the serial is missing";
  return {};
}

bool isDigits(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isdigit); }

std::optional<std::uint64_t> toInteger(std::string_view text) {
  if (text.size() > 1 && text.front() == '0') return std::nullopt;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::uint64_t valueOfDigits(std::string_view digits) {
  std::uint64_t number = 0;
  for (const char digit : digits) number = number * 10 + static_cast<std::uint64_t>(digit - '0');
  return number;
}

std::string toDigits(std::uint64_t number, std::size_t width) {
  std::array<char, kPowersOfTen.size()> buffer{};
  char* end =
      number == 0 ? buffer.begin() : std::to_chars(buffer.begin(), buffer.end(), number).ptr;
  const auto size = static_cast<std::size_t>(end - buffer.begin());
  std::string digits(std::max(width, size), '0');
  std::copy_backward(buffer.begin(), end, digits.end());
  return digits;
}

char checkDigit(std::string_view digits) {
  int sum = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    sum += (digits[i] - '0') * ((digits.size() - i) % 2 == 1 ? 3 : 1);
  }
  return static_cast<char>('0' + (10 - sum % 10) % 10);
}

void appendEscaped(std::string& out, std::string_view text, std::string_view kept) {
  for (const char letter : text) {
    if (absl::ascii_isalnum(letter) || kept.find(letter) != std::string_view::npos) {
      out += letter;
    } else {
      out += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
  }
}

std::string unescape(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '%') {
      plain += text[i];
      continue;
    }
    const auto code = fromHex(text.substr(i + 1, 2));
    if (!code || code->empty()) throw Error("a '%' must be written as %25");
    plain += static_cast<char>(code->front());
    i += 2;
  }
  return plain;
}

}  // namespace edge::epc
