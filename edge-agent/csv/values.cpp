#include "edge-agent/csv/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/convert.h"
#include "core/text.h"
#include "core/value_json.h"
#include "edge-agent/csv/ambiguity.h"
#include "edge-agent/csv/numbers.h"

namespace edge::csv {
namespace {

constexpr char kListSeparator = '|';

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

}  // namespace

Epc parseEpc(std::string_view field) {
  // As Python prints bytes, and as a spreadsheet is told that digits are text.
  if (field.starts_with("b'") && field.ends_with('\'')) field = field.substr(2, field.size() - 3);
  if (field.starts_with('\'')) field.remove_prefix(1);
  std::string spaced(field);
  if (field.find_first_not_of("0123456789ABCDEFabcdef-:") == std::string_view::npos) {
    std::ranges::replace_if(spaced, [](char mark) { return mark == '-' || mark == ':'; }, ' ');
  }
  try {
    return Epc::parse(spaced);
  } catch (const Error& error) {
    if (lowerCase(field).find("e+") != std::string::npos) throw Ambiguity(error.what());
    throw;
  }
}

Value Values::read(std::string_view field, std::size_t place, Type type) {
  if (field.empty()) return {};
  switch (type.kind) {
    case Kind::kText:
      return parseText(field);
    case Kind::kBoolean:
      return parseTruth(field);
    case Kind::kEpc:
      return Value::ofEpc(parseEpc(field));
    case Kind::kTime:
      return Value::ofTime(time(field, place).time);
    case Kind::kInteger:
    case Kind::kReal:
      return convert(number(field, place, type.kind), type);
    case Kind::kDuration:
      return convert(length(field, place), type);
    case Kind::kList:
      return items(field, place, type.item);
    default:
      return convert(Value::ofText(field), type);
  }
}

Moment Values::time(std::string_view field, std::size_t place) {
  return parseMoment(field, times_, [&] {
    const Habits& habits = habitsOf(place);
    if (habits.day_first == habits.month_first) return DateOrder::kUnknown;
    return habits.day_first ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  });
}

Value Values::number(std::string_view field, std::size_t place, Kind kind) {
  if (kind == Kind::kInteger) refuseRounded(field);
  if (const char mark = markOfPossibleThousands(field)) {
    if (kind == Kind::kInteger || mark != decimalMarkOf(place)) {
      std::string whole(field);
      std::erase(whole, mark);
      throw Ambiguity(fmt::format("{} could have decimals or thousands; write {} or {}0",
                                  quote(field), whole, field));
    }
  }
  Value value = parseNumber(field);
  if (kind == Kind::kInteger && value.number() != std::trunc(value.number())) {
    throw Error(fmt::format("{} is not a whole number", quote(field)));
  }
  return value;
}

Value Values::length(std::string_view field, std::size_t place) {
  if (const auto duration = parseDuration(field)) return Value::ofDuration(*duration);
  if (field.find_first_not_of("0123456789.,") != std::string_view::npos) {
    throw Error(fmt::format("{} is no duration, such as 90s, 15m or 1h30m", quote(field)));
  }
  return number(field, place, Kind::kReal);
}

Value Values::items(std::string_view field, std::size_t place, Kind item) {
  std::vector<Value> list;
  while (!field.empty()) {
    const std::string_view part = field.substr(0, field.find(kListSeparator));
    field.remove_prefix(std::min(part.size() + 1, field.size()));
    Value value = read(withoutBlanks(part), place, {item});
    if (!value.isNull()) list.push_back(std::move(value));
  }
  return Value::ofList(std::move(list));
}

char Values::decimalMarkOf(std::size_t place) {
  const Habits& habits = habitsOf(place);
  if (habits.decimal_point != habits.decimal_comma) return habits.decimal_point ? '.' : ',';
  // Spreadsheets use semicolons where the comma is the decimal mark.
  return sheet_.delimiter == ';' ? ',' : '.';
}

const Values::Habits& Values::habitsOf(std::size_t place) {
  if (habits_.empty()) survey();
  if (place >= habits_.size()) habits_.resize(place + 1);
  return habits_[place];
}

void Values::survey() {
  const auto note = [this](const Records& row) {
    habits_.resize(std::max(habits_.size(), row.fields().size()));
    for (std::size_t place = 0; place < row.fields().size(); ++place) {
      const char mark = markOfCertainDecimals(row.fields()[place]);
      const DateOrder order = orderShownBy(row.fields()[place]);
      Habits& habits = habits_[place];
      habits.decimal_point |= mark == '.';
      habits.decimal_comma |= mark == ',';
      habits.day_first |= order == DateOrder::kDayFirst;
      habits.month_first |= order == DateOrder::kMonthFirst;
    }
  };
  // Whoever reads the rows tells of their faults.
  sheet_.forEachRow(note, [](const Records&, const Error&) {});
}

}  // namespace edge::csv
