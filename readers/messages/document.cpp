#include "readers/messages/document.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/json_parser.h"
#include "core/text.h"
#include "core/value_json.h"

namespace edge::readers::messages {

Value parseDocument(std::string_view text) {
  if (text.size() > kMostBytes) throw Error(fmt::format("more than {} bytes", kMostBytes));
  std::string mended;
  if (!isUtf8(text)) text = mended = Json::parse(dumpJson(text)).get<std::string>();
  return parseJson(text, {.most_values = kMostValues, .long_integers_as_text = true});
}

const Value& memberOf(const Value& object, std::string_view name) {
  static const Value null;
  for (const Member& member : membersOf(object)) {
    if (member.name == name) return member.value;
  }
  return null;
}

std::string_view textOf(const Value& value) {
  return value.kind() == Kind::kText ? value.text() : std::string_view();
}

std::span<const Value> itemsOf(const Value& value) {
  if (value.kind() == Kind::kList) return value.list();
  return {&value, value.isNull() ? 0U : 1U};
}

std::span<const Member> membersOf(const Value& value) {
  return value.kind() == Kind::kObject ? value.object() : std::span<const Member>();
}

std::optional<double> numberOf(const Value& value) {
  double number = 0;
  if (value.kind() == Kind::kInteger || value.kind() == Kind::kReal) {
    number = value.number();
  } else if (!absl::SimpleAtod(std::string(textOf(value)), &number)) {
    return {};
  }
  return std::isfinite(number) ? std::optional(number) : std::nullopt;
}

std::optional<std::uint16_t> smallNumberOf(const Value& value) {
  const double number = numberOf(value).value_or(-1);
  if (number < 0 || number > 65535 || number != std::trunc(number)) return {};
  return static_cast<std::uint16_t>(number);
}

DeviceTime stampOf(const Value& value) {
  if (value.kind() != Kind::kText) return kUnstamped;
  const auto time = parseTime(value.text());
  return time ? DeviceTime(time->time_since_epoch()) : kUnstamped;
}

std::optional<std::string> base64ToHex(std::string_view text) {
  std::string standard(text);
  std::ranges::replace(standard, '-', '+');
  std::ranges::replace(standard, '_', '/');
  std::string bytes;
  if (!absl::Base64Unescape(standard, &bytes)) return {};
  return toHex({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()});
}

std::string describeValue(const Value& value) {
  switch (value.kind()) {
    case Kind::kText:
      return quote(value.text());
    case Kind::kList:
      return "a list";
    case Kind::kObject:
      return "an object";
    default:
      return dumpJson(toJson(value, {}));
  }
}

}  // namespace edge::readers::messages
