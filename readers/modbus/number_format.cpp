#include "readers/modbus/number_format.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

namespace edge::readers::modbus {
namespace {

using Type = NumberFormat::Type;

constexpr int kRegisterBits = 16;
constexpr double kLargestFactor = 1e15;

std::uint64_t allOnes(int words) { return ~std::uint64_t{0} >> (64 - words * kRegisterBits); }

double halfFloatOf(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10) & 0x1F;
  const auto fraction = static_cast<double>(bits & 0x3FF);
  if (exponent == 0x1F) return std::numeric_limits<double>::quiet_NaN();
  const double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400, exponent - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

/// The shortest decimal that is this float: 21.3, and not 21.299999237060547.
double widened(float number) {
  std::array<char, 32> text{};
  double wide = number;
  std::from_chars(text.begin(), std::to_chars(text.begin(), text.end(), number).ptr, wide);
  return wide;
}

double numberIn(std::uint64_t bits, const NumberFormat& format) {
  if (format.type == Type::kUnsigned) return static_cast<double>(bits);
  if (format.type == Type::kSigned) {
    const int unused = 64 - format.words * kRegisterBits;
    return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
  }
  if (format.words == 1) return halfFloatOf(bits);
  if (format.words == 2) return widened(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  return std::bit_cast<double>(bits);
}

/// Takes off the error of binary arithmetic, so that 213 times 0.1 is 21.3. `magnitude` is that of
/// the largest term, to which the error is proportional.
double tidied(double number, double magnitude) {
  constexpr int kTrustedDigits = 14;
  if (magnitude < 1e-8 || magnitude > 1e13) return number;
  const double factor = std::pow(10, kTrustedDigits - std::ceil(std::log10(magnitude)));
  return std::round(number * factor) / factor + 0.0;  // Adding zero makes -0 plain.
}

/// Manuals print an integer's mark signed or as hex, so -32768 and 0x8000 are the same.
std::uint64_t bitsOfMark(const Setting& given, const NumberFormat& format) {
  if (format.type != Type::kFloat) {
    const auto most = static_cast<std::int64_t>(allOnes(format.words) >> 1);
    const auto mark = given.integer(-most - 1, format.words == 4 ? most : most * 2 + 1);
    return static_cast<std::uint64_t>(mark) & allOnes(format.words);
  }
  if (format.words == 1) return static_cast<std::uint64_t>(given.integer(0, 0xFFFF));
  const double most =
      format.words == 2 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  const double mark = given.number(-most, most);
  return format.words == 2 ? std::bit_cast<std::uint32_t>(static_cast<float>(mark))
                           : std::bit_cast<std::uint64_t>(mark);
}

}  // namespace

NumberFormat NumberFormat::from(const Setting& sensor) {
  NumberFormat format;
  // There is no default: a guess at the sign goes unnoticed until the first frost.
  const std::size_t type = sensor["type"].choice(
      {"uint16", "int16", "float16", "uint32", "int32", "float32", "uint64", "int64", "float64"});
  format.type = static_cast<Type>(type % 3);
  format.words = 1 << (type / 3);
  if (const Setting given = sensor["order"]) {
    const std::size_t order = given.choice({"ABCD", "BADC", "CDAB", "DCBA", "ABCDEFGH", "BADCFEHG",
                                            "GHEFCDAB", "HGFEDCBA", "AB", "BA"});
    format.low_byte_first = (order & 1) != 0;
    format.low_word_first = (order & 2) != 0;
  }
  if (const Setting given = sensor["scale"]) {
    format.scale = given.number(-kLargestFactor, kLargestFactor);
    if (format.scale == 0) given.fail("must not be 0");
  }
  if (const Setting given = sensor["offset"]) {
    format.offset = given.number(-kLargestFactor, kLargestFactor);
  }
  for (const Setting& mark : sensor["no_reading"].items()) {
    format.no_reading.push_back(bitsOfMark(mark, format));
  }
  return format;
}

std::optional<double> NumberFormat::decode(std::span<const std::uint16_t> registers) const {
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < registers.size(); ++i) {
    const std::uint16_t word = registers[low_word_first ? registers.size() - 1 - i : i];
    bits = bits << kRegisterBits | (low_byte_first ? std::rotl(word, 8) : word);
  }
  if (std::ranges::count(no_reading, bits) > 0) return std::nullopt;
  const double scaled = numberIn(bits, *this) * scale;
  if (!std::isfinite(scaled + offset)) return std::nullopt;
  if (scale == 1 && offset == 0) return scaled;
  return tidied(scaled + offset, std::max(std::abs(scaled), std::abs(offset)));
}

}  // namespace edge::readers::modbus
