#include "readers/json/targets.h"

#include <fmt/core.h>

#include <array>

#include "core/text.h"
#include "readers/messages/document.h"
#include "readers/messages/read_fields.h"

namespace edge::readers::json {
namespace {

using messages::Batch;
using messages::numberOf;
using messages::smallNumberOf;
using messages::textOf;

constexpr std::size_t kLongestSensorName = 128;

/// The field by way of `convert`, which gives nothing for what is not `wanted`. Nothing for NULL.
template <typename Convert>
auto converted(const Value& fields, std::string_view name, std::string_view wanted,
               const Convert& convert) -> decltype(convert(fields)) {
  const Value& value = messages::memberOf(fields, name);
  if (value.isNull()) return {};
  if (auto result = convert(value)) return result;
  throw Error(fmt::format("{}: {} is not {}", name, messages::describeValue(value), wanted));
}

std::optional<std::uint16_t> wholeField(const Value& fields, std::string_view name) {
  return converted(fields, name, "a whole number up to 65535", smallNumberOf);
}

std::optional<bool> truthOf(const Value& value) {
  if (value.kind() == Kind::kBoolean) return value.boolean();
  if (const auto number = smallNumberOf(value); number && *number <= 1) return *number == 1;
  const std::string word = lowerCase(textOf(value));
  if (word == "true" || word == "on" || word == "high") return true;
  if (word == "false" || word == "off" || word == "low") return false;
  return {};
}

void addRead(const Value& fields, DeviceTime stamp, Batch& batch) {
  Read read;
  read.epc = *converted(fields, "epc", "text", [](const Value& value) {
    return value.kind() == Kind::kText ? std::optional(Epc::parse(value.text())) : std::nullopt;
  });
  read.antenna = wholeField(fields, "antenna").value_or(1);
  read.count = wholeField(fields, "count").value_or(0);
  read.centi_dbm = converted(fields, "rssi", "in dBm", [](const Value& value) {
    return messages::centiDbmOf(numberOf(value));
  });
  read.centi_degrees = converted(fields, "phase", "in degrees", [](const Value& value) {
    return messages::centiDegreesOf(numberOf(value));
  });
  read.frequency_khz = converted(fields, "frequency", "in kHz", [](const Value& value) {
                         return messages::frequencyOf(numberOf(value));
                       }).value_or(0);
  read.pc = converted(fields, "pc", "a PC word", [](const Value& value) {
    return value.kind() == Kind::kText ? messages::pcOfHex(value.text()) : smallNumberOf(value);
  });
  // Readers send an empty TID for a tag that gave none.
  read.tid = messages::tidOfHex(textOf(messages::memberOf(fields, "tid")));
  batch.add(stamp, std::move(read));
}

void addInput(const Value& fields, DeviceTime stamp, Batch& batch) {
  batch.add(stamp, messages::InputLevel{*wholeField(fields, "port"),
                                        *converted(fields, "state", "true or false", truthOf),
                                        messages::InputLevel::Kind::kFirstIsChange});
}

void addReading(const Value& fields, DeviceTime stamp, Batch& batch) {
  auto sensor = converted(fields, "sensor", "a name", [](const Value& value) {
    const std::string name = value.kind() == Kind::kInteger ? std::to_string(value.integer())
                                                            : std::string(textOf(value));
    return name.empty() || name.size() > kLongestSensorName ? std::nullopt : std::optional(name);
  });
  const auto number = converted(fields, "value", "a number", [](const Value& value) {
    return value.kind() == Kind::kBoolean ? std::optional(value.boolean() ? 1.0 : 0.0)
                                          : numberOf(value);
  });
  batch.add(stamp, Reading{.sensor = std::move(*sensor), .value = *number});
}

constexpr std::array<std::string_view, 8> kReadFields{"epc",       "antenna", "rssi", "phase",
                                                      "frequency", "count",   "pc",   "tid"};
constexpr std::array<std::string_view, 2> kInputFields{"port", "state"};
constexpr std::array<std::string_view, 2> kReadingFields{"sensor", "value"};

constexpr std::array kTargets{
    Target{"read", kReadFields, 1, addRead},
    Target{"input", kInputFields, 2, addInput},
    Target{"reading", kReadingFields, 2, addReading},
};

}  // namespace

const Target* findTarget(std::string_view stream) {
  for (const Target& target : kTargets) {
    if (equalsIgnoringCase(target.stream, stream)) return &target;
  }
  return nullptr;
}

}  // namespace edge::readers::json
