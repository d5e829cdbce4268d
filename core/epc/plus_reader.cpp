#include "core/epc/plus_reader.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/epc/identifier.h"

namespace edge::epc {
namespace {

constexpr std::string_view kBase64Letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
/// The first is padding.
constexpr std::string_view kCode40Letters = " ABCDEFGHIJKLMNOPQRSTUVWXYZ-.:0123456789";
constexpr std::uint64_t kTextFollows = 0xE;
constexpr std::uint64_t kDigitsEnd = 0xF;

/// Rounds up `digits` times the binary logarithm of ten.
constexpr std::size_t bitsForDigits(std::size_t digits) {
  return (digits * 3'321'928 + 999'999) / 1'000'000;
}

}  // namespace

std::uint64_t PlusReader::number(std::size_t count) {
  position_ += count;
  return bits_.read(position_ - count, count);
}

bool PlusReader::wordEndsBlank() const {
  return bits_.read(position_, (16 - position_ % 16) % 16) == 0;
}

bool PlusReader::restIsBlank() const {
  for (std::size_t at = position_; at < bits_.size(); at += 64) {
    if (bits_.read(at, 64) != 0) return false;
  }
  return true;
}

std::string PlusReader::read(PlusField field) {
  switch (field.coding) {
    case PlusCoding::kNone:
      break;
    case PlusCoding::kNibbles:
      return nibbles(field.length);
    case PlusCoding::kNumber:
      return binaryDigits(field.length);
    case PlusCoding::kDigits:
      return binaryDigits(countUpTo(field.length));
    case PlusCoding::kText:
      return text(field.length);
    case PlusCoding::kDelimited:
      return delimited(field.length);
    case PlusCoding::kDate:
      return moment(3);
    case PlusCoding::kDateAndTime:
      return moment(5);
    case PlusCoding::kDateOrRange: {
      const bool is_range = number(1) != 0;
      const std::string first = moment(3);
      return first + (is_range ? moment(3) : "");
    }
    case PlusCoding::kTimeOfAnyPrecision:
      return moment(std::array{4U, 5U, 6U, 3U}.at(static_cast<std::size_t>(number(2))));
    case PlusCoding::kCountry:
      return letters(2, 6, kBase64Letters.substr(0, 26));
    case PlusCoding::kFlag:
      return letters(1, 1, "01");
    case PlusCoding::kMinus:
      return number(1) != 0 ? "-" : "";
    case PlusCoding::kSequence:
      return nibbles(2).insert(1, "/");
  }
  return {};
}

std::string PlusReader::letters(std::size_t length, std::size_t bits_each,
                                std::string_view alphabet) {
  std::string found;
  while (found.size() < length) {
    const auto code = static_cast<std::size_t>(number(bits_each));
    valid_ &= code < alphabet.size();
    found += alphabet[code % alphabet.size()];
  }
  return found;
}

std::string PlusReader::binaryDigits(std::size_t length) {
  // Twenty digits already pass 64 bits, so the decimal digits themselves are doubled, the lowest
  // first.
  std::string digits(length, '0');
  for (std::size_t bit = 0; bit < bitsForDigits(length); ++bit) {
    auto carry = static_cast<int>(number(1));
    for (char& digit : digits) {
      const int doubled = (digit - '0') * 2 + carry;
      digit = static_cast<char>('0' + doubled % 10);
      carry = doubled / 10;
    }
    valid_ &= carry == 0;
  }
  return {digits.rbegin(), digits.rend()};
}

std::size_t PlusReader::countUpTo(std::size_t most) {
  const auto count = static_cast<std::size_t>(number(std::bit_width(most)));
  valid_ &= count <= most;
  return count;
}

std::string PlusReader::code40(std::size_t length) {
  constexpr std::size_t kBase = kCode40Letters.size();
  std::string found;
  while (found.size() < length) {
    const auto three = static_cast<std::size_t>(number(16)) - 1;
    valid_ &= three < kBase * kBase * kBase;
    for (const std::size_t weight : {kBase * kBase, kBase, std::size_t{1}}) {
      found += kCode40Letters[three / weight % kBase];
    }
  }
  valid_ &= found.find_first_not_of(' ', length) == std::string::npos;
  found.resize(length);
  return found;
}

std::string PlusReader::text(std::size_t most) {
  const std::uint64_t alphabet = number(3);
  const std::size_t length = countUpTo(most);
  std::string found;
  switch (alphabet) {
    case 0:
      return binaryDigits(length);
    case 1:
      return letters(length, 4, "0123456789ABCDEF");
    case 2:
      return letters(length, 4, "0123456789abcdef");
    case 3:
      return letters(length, 6, kBase64Letters);
    case 4:
      while (found.size() < length) found += static_cast<char>(number(7));
      break;
    case 5:
      found = code40(length);
      break;
    default:
      valid_ = false;
  }
  valid_ &= std::ranges::all_of(found, [](char letter) { return letter > ' ' && letter <= 'z'; });
  return found;
}

std::string PlusReader::delimited(std::size_t most) {
  std::string found;
  std::uint64_t code = number(4);
  for (; code <= 9 && found.size() < most; code = number(4)) found += static_cast<char>('0' + code);
  if (code == kTextFollows) return found + text(most);
  valid_ &= code == kDigitsEnd;
  return found;
}

std::string PlusReader::moment(std::size_t fields) {
  struct Field {
    std::size_t bits;
    std::uint64_t least;
    std::uint64_t most;
  };
  // Day 0 stands for the end of the month.
  constexpr std::array<Field, 6> kFields{
      {{7, 0, 99}, {4, 1, 12}, {5, 0, 31}, {5, 0, 24}, {6, 0, 59}, {6, 0, 59}}};
  std::string digits;
  for (const Field& field : std::span(kFields).first(fields)) {
    const std::uint64_t value = number(field.bits);
    valid_ &= value >= field.least && value <= field.most;
    digits += toDigits(value, 2);
  }
  return digits;
}

}  // namespace edge::epc
