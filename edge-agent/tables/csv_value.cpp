#include "edge-agent/tables/csv_value.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/convert.h"
#include "core/error.h"
#include "core/text.h"
#include "core/value_json.h"
#include "edge-agent/tables/csv_records.h"

namespace edge::tables {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr char kListSeparator = '|';

bool isDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of(kDigits) == std::string_view::npos;
}

/// 8.06141E+13: how a spreadsheet saves a GTIN or another long code that it took for a number.
void refuseRounded(std::string_view field) {
  const std::size_t exponent = field.find("E+");
  if (exponent == std::string_view::npos || exponent < 3 || field.size() != exponent + 4) return;
  if (!isDigits(field.substr(0, 1)) || (field[1] != '.' && field[1] != ',')) return;
  if (!isDigits(field.substr(2, exponent - 2)) || !isDigits(field.substr(exponent + 2))) return;
  throw Error(
      fmt::format("a spreadsheet has rounded this to {}; export it again with the column "
                  "formatted as text",
                  quote(field)));
}

/// The mark in 1,234 or 12.500, or else 0.
char markOfPossibleThousands(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  const std::size_t mark = number.find_first_of(".,");
  if (mark == 0 || mark > 3 || number.size() != mark + 4 || number.front() == '0') return 0;
  return isDigits(number.substr(0, mark)) && isDigits(number.substr(mark + 1)) ? number[mark]
                                                                               : '\0';
}

template <typename Number>
bool parseWhole(std::string_view text, Number& number) {
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size();
}

Value parseNumber(std::string_view field, Kind kind, char usual_mark) {
  std::string number(field.starts_with('+') ? field.substr(1) : field);
  if (std::int64_t whole = 0; parseWhole(number, whole)) return Value::ofInteger(whole);
  if (kind == Kind::kInteger) refuseRounded(number);
  const char mark = markOfPossibleThousands(number);
  if (mark != 0 && (mark != usual_mark || kind == Kind::kInteger)) {
    std::erase(number, mark);
    throw Error(fmt::format("{} could have decimals or thousands; write {} or {}0", quote(field),
                            number, field));
  }
  std::ranges::replace(number, ',', '.');
  double real = 0;
  if (!parseWhole(number, real) || !std::isfinite(real)) {
    throw Error(fmt::format("{} is not a number; write it with no unit and no thousands separator",
                            quote(field)));
  }
  if (kind == Kind::kInteger && real != std::trunc(real)) {
    throw Error(fmt::format("{} is not a whole number", quote(field)));
  }
  return Value::ofReal(real);
}

Value parseTruth(std::string_view field) {
  const std::string word = lowerCase(field);
  if (word == "true" || word == "yes" || word == "y" || word == "1") return Value::ofBoolean(true);
  if (word == "false" || word == "no" || word == "n" || word == "0") return Value::ofBoolean(false);
  throw Error(fmt::format("{} is none of true, false, yes, no, 1 and 0", quote(field)));
}

Value parseText(std::string_view field) {
  refuseRounded(field);
  if (!isUtf8(field)) throw Error("this is not UTF-8; save the file as \"CSV UTF-8\"");
  return Value::ofText(field);
}

Value parseLength(std::string_view field, char usual_mark) {
  if (const auto duration = parseDuration(field)) return Value::ofDuration(*duration);
  if (field.find_first_not_of("0123456789.,") != std::string_view::npos) {
    throw Error(fmt::format("{} is no duration, such as 90s, 15m or 1h30m", quote(field)));
  }
  return parseNumber(field, Kind::kReal, usual_mark);
}

Value parseItems(std::string_view field, Kind item, char usual_mark) {
  std::vector<Value> items;
  while (!field.empty()) {
    const std::string_view part = field.substr(0, field.find(kListSeparator));
    field.remove_prefix(std::min(part.size() + 1, field.size()));
    Value value = parseCsvValue(withoutBlanks(part), {item}, usual_mark);
    if (!value.isNull()) items.push_back(std::move(value));
  }
  return Value::ofList(std::move(items));
}

}  // namespace

Value parseCsvValue(std::string_view field, Type type, char usual_mark) {
  if (field.empty()) return {};
  switch (type.kind) {
    case Kind::kText:
      return parseText(field);
    case Kind::kBoolean:
      return parseTruth(field);
    case Kind::kInteger:
    case Kind::kReal:
      return convert(parseNumber(field, type.kind, usual_mark), type);
    case Kind::kDuration:
      return convert(parseLength(field, usual_mark), type);
    case Kind::kList:
      return parseItems(field, type.item, usual_mark);
    default:
      return convert(Value::ofText(field), type);
  }
}

}  // namespace edge::tables
