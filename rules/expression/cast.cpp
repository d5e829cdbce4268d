#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "core/convert.h"
#include "core/text.h"
#include "rules/expression/function.h"
#include "rules/limits.h"

namespace edge::rules {
namespace {

template <typename Number>
bool readsAs(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

/// "06:30" or "06:30:15".
std::optional<Duration> clockReading(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon > 2) return std::nullopt;
  const std::string_view rest = text.substr(colon + 1);
  unsigned hours = 0;
  unsigned minutes = 0;
  unsigned seconds = 0;
  const bool valid = readsAs(text.substr(0, colon), hours) && readsAs(rest.substr(0, 2), minutes) &&
                     (rest.size() == 2 ||
                      (rest.size() == 5 && rest[2] == ':' && readsAs(rest.substr(3), seconds)));
  if (!valid || hours > 24 || minutes > 59 || seconds > 59) return std::nullopt;
  return hours * 1h + minutes * 1min + seconds * 1s;
}

Value castText(const Value& value, Type to, const Calendar& calendar) {
  const std::string_view text = value.text();
  if (std::int64_t whole = 0; to.kind == Kind::kInteger && readsAs(text, whole)) {
    return Value::ofInteger(whole);
  }
  if (double real = 0; to.kind == Kind::kReal && readsAs(text, real) && std::isfinite(real)) {
    return Value::ofReal(real);
  }
  if (to.kind == Kind::kBoolean &&
      (equalsIgnoringCase(text, "true") || equalsIgnoringCase(text, "false"))) {
    return Value::ofBoolean(equalsIgnoringCase(text, "true"));
  }
  if (const auto reading = clockReading(text); reading && to.kind == Kind::kDuration) {
    return Value::ofDuration(*reading);
  }
  return convert(value, to, calendar);
}

Value cast(const Value& value, Type to, const Calendar& calendar) {
  if (value.isNull()) return value;
  if (value.kind() == Kind::kList) {
    std::vector<Value> items;
    items.reserve(value.list().size());
    for (const Value& item : value.list()) items.push_back(cast(item, {to.item}, calendar));
    return Value::ofList(std::move(items));
  }
  if (value.kind() == to.kind) return value;
  if (to.kind == Kind::kText) return Value::ofText(textOf(value, calendar));
  if (value.kind() == Kind::kText) return castText(value, to, calendar);
  if (value.kind() == Kind::kBoolean) return Value::ofInteger(value.integer());
  if (to.kind != Kind::kInteger) return convert(value, to);
  if (std::abs(value.real()) >= kIntegerRange) throw Error("the number is too large for INTEGER");
  return Value::ofInteger(static_cast<std::int64_t>(value.real()));
}

}  // namespace

const Function& castFunction() {
  static const Function function{"CAST", type::kAny, {type::kAny}, [](const Call& call) {
                                   return cast(call[0], call.site.type, call.frame.calendar);
                                 }};
  return function;
}

bool canCast(Type from, Type to) {
  using enum Kind;
  if (from.kind == kList && to.kind == kList) return canCast({from.item}, {to.item});
  if (from.kind == kNull || from == to) return true;
  if (!hasOrder(from.kind) || !hasOrder(to.kind)) return false;
  if (from.kind == kText || to.kind == kText) return true;
  if (from.kind == kBoolean) return to.kind == kInteger;
  return (from.kind == kInteger || from.kind == kReal) &&
         (to.kind == kInteger || to.kind == kReal || to.kind == kDuration);
}

std::string textOf(const Value& value, const Calendar& calendar) {
  switch (value.kind()) {
    case Kind::kBoolean:
      return value.boolean() ? "true" : "false";
    case Kind::kInteger:
      return std::to_string(value.integer());
    case Kind::kReal:
      return fmt::format("{}", value.real());
    case Kind::kTime:
      return calendar.format(value.time());
    case Kind::kDuration:
      return formatDuration(value.duration());
    case Kind::kEpc:
      return value.epc().uri().value_or(value.epc().text());
    default:
      return std::string(value.text());
  }
}

}  // namespace edge::rules
