#include "core/convert.h"

#include <fmt/core.h>

#include <cmath>

#include "core/error.h"

namespace edge {
namespace {

constexpr double kLargestExactInteger = 0x1p53;
constexpr double kLongestSeconds = 1e12;

[[noreturn]] void refuse(const Value& value, Type type) {
  const std::string given =
      value.kind() == Kind::kText ? "the text " + quote(value.text()) : typeName({value.kind()});
  throw Error(fmt::format("expected {}, not {}", typeName(type), given));
}

Value convertText(const Value& value, Type type) {
  if (type.kind == Kind::kEpc) return Value::ofEpc(Epc::parse(value.text()));
  if (type.kind == Kind::kTime) {
    if (const auto time = parseTime(value.text())) return Value::ofTime(*time);
    throw Error(fmt::format("{} is not an RFC 3339 time with a zone, such as 2026-03-02T08:15:01Z",
                            quote(value.text())));
  }
  if (type.kind == Kind::kDuration) {
    if (const auto duration = parseDuration(value.text())) return Value::ofDuration(*duration);
  }
  refuse(value, type);
}

Value convertNumber(const Value& value, Type type) {
  const double number = value.number();
  if (type.kind == Kind::kReal) return Value::ofReal(number);
  if (type.kind == Kind::kDuration && std::abs(number) < kLongestSeconds) {
    return Value::ofDuration(fromSeconds(number));
  }
  if (type.kind == Kind::kInteger && number == std::trunc(number) &&
      std::abs(number) <= kLargestExactInteger) {
    return Value::ofInteger(static_cast<std::int64_t>(number));
  }
  refuse(value, type);
}

}  // namespace

Value convert(const Value& value, Type type) {
  if (value.isNull() || type.kind == Kind::kNull) return value;
  if (value.kind() == Kind::kList && type.kind == Kind::kList) {
    std::vector<Value> items;
    for (const Value& item : value.list()) items.push_back(convert(item, {type.item}));
    return Value::ofList(std::move(items));
  }
  if (value.kind() == type.kind) return value;
  if (value.kind() == Kind::kText) return convertText(value, type);
  if (value.kind() == Kind::kInteger || value.kind() == Kind::kReal) {
    return convertNumber(value, type);
  }
  refuse(value, type);
}

Value convert(const Value& value, Type type, const Calendar& calendar) {
  Value converted = convert(value, type);
  if (converted.kind() == Kind::kTime) return Value::ofTime(calendar.fromUtc(converted.time()));
  if (converted.kind() != Kind::kList || type.item != Kind::kTime) return converted;
  std::vector<Value> items;
  for (const Value& item : converted.list()) items.push_back(convert(item, {type.item}, calendar));
  return Value::ofList(std::move(items));
}

std::vector<Value> convertFields(std::span<const Member> given, const Schema& schema,
                                 const Calendar& calendar) {
  std::vector<Value> values(schema.fields.size());
  for (const Member& member : given) {
    const auto position = schema.find(member.name);
    if (!position) continue;
    try {
      values[*position] = convert(member.value, schema.fields[*position].type, calendar);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", member.name, error.what()));
    }
  }
  for (std::size_t position = 0; position < values.size(); ++position) {
    const Field& field = schema.fields[position];
    if (field.required && values[position].isNull())
      throw Error(fmt::format("{} is missing", field.name));
  }
  return values;
}

}  // namespace edge
