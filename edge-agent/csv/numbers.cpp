#include "edge-agent/csv/numbers.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/epc/identifier.h"
#include "edge-agent/csv/ambiguity.h"

namespace edge::csv {
namespace {

constexpr std::string_view kMinusSign = "\u2212";
constexpr std::size_t kLongestNumber = 400;

template <typename Number>
bool parseWhole(std::string_view text, Number& number) {
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size();
}

std::string_view withoutSign(std::string_view number) {
  for (const std::string_view sign : {std::string_view("-"), std::string_view("+"), kMinusSign}) {
    if (number.starts_with(sign)) return number.substr(sign.size());
  }
  return number;
}

/// Where the one mark between digits is, or else npos.
std::size_t soleMarkIn(std::string_view number) {
  const std::size_t mark = number.find_first_of(".,");
  const bool between_digits = mark != std::string_view::npos && mark + 1 < number.size() &&
                              epc::isDigits(number.substr(0, mark)) &&
                              epc::isDigits(number.substr(mark + 1));
  return between_digits ? mark : std::string_view::npos;
}

void dropThousandsMarks(std::string& digits) {
  for (const char* space : {"\u00A0", "\u202F", "\u2019"}) boost::replace_all(digits, space, " ");
  const std::size_t first = digits.find_first_of(" '.,");
  if (first == 0 || first > 3 || digits.front() == '0') return;
  const char mark = digits[first];
  std::size_t end = first;
  while (end + 4 <= digits.size() && digits[end] == mark &&
         epc::isDigits(std::string_view(digits).substr(end + 1, 3))) {
    end += 4;
  }
  const bool could_be_decimal = (mark == '.' || mark == ',') && end == first + 4;
  const bool is_grouped = end == digits.size()
                              ? !could_be_decimal
                              : digits[end] != mark && (digits[end] == '.' || digits[end] == ',');
  if (is_grouped) std::erase(digits, mark);
}

}  // namespace

Value parseNumber(std::string_view field) {
  std::string number(withoutSign(field).substr(0, kLongestNumber));
  const bool is_signed_twice = number.starts_with('-');
  if (number.size() > 4) dropThousandsMarks(number);
  std::ranges::replace(number, ',', '.');
  if (field.starts_with('-') || field.starts_with(kMinusSign)) number.insert(0, 1, '-');
  if (!is_signed_twice && field.size() <= kLongestNumber) {
    if (std::int64_t whole = 0; parseWhole(number, whole)) return Value::ofInteger(whole);
    if (double real = 0; parseWhole(number, real) && std::isfinite(real))
      return Value::ofReal(real);
  }
  throw Error(fmt::format("{} is not a number; write it with no unit", quote(field)));
}

char markOfPossibleThousands(std::string_view field) {
  const std::string_view number = withoutSign(field);
  const std::size_t mark = soleMarkIn(number);
  if (mark == 0 || mark > 3 || number.size() != mark + 4 || number.front() == '0') return 0;
  return number[mark];
}

char markOfCertainDecimals(std::string_view field) {
  const std::string_view number = withoutSign(field);
  const std::size_t mark = soleMarkIn(number);
  return mark == std::string_view::npos || markOfPossibleThousands(field) != 0 ? '\0'
                                                                               : number[mark];
}

void refuseRounded(std::string_view field) {
  const std::size_t exponent = field.find("E+");
  if (exponent == std::string_view::npos || field.size() != exponent + 4) return;
  if (soleMarkIn(field.substr(0, exponent)) != 1 || !epc::isDigits(field.substr(exponent + 2)))
    return;
  throw Ambiguity(
      fmt::format("a spreadsheet has rounded this to {}; export it again with the column "
                  "formatted as text",
                  quote(field)));
}

}  // namespace edge::csv
