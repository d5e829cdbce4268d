#include "readers/json/field.h"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "readers/messages/document.h"

namespace edge::readers::json {
namespace {

/// The year 9999, in microseconds.
constexpr double kLatestEpochTime = 2.534e17;
constexpr double kLargestExact = 0x1p53;
constexpr std::size_t kLongestShared = 1024;

[[noreturn]] void refuseFound(const Value& found, std::string_view wanted) {
  throw Error(fmt::format("{} is not {}", messages::describeValue(found), wanted));
}

/// What all the items of an `each` share is worked on once for each, so it must be small.
Value small(const Value& shared) {
  if (shared.kind() == Kind::kList || shared.kind() == Kind::kObject ||
      messages::textOf(shared).size() > kLongestShared) {
    refuseFound(shared, fmt::format("a single value of at most {} bytes", kLongestShared));
  }
  return shared;
}

Value plainestNumber(double number) {
  const bool whole = number == std::trunc(number) && std::abs(number) <= kLargestExact;
  return whole ? Value::ofInteger(static_cast<std::int64_t>(number)) : Value::ofReal(number);
}

}  // namespace

struct MappedField::Zone {
  absl::TimeZone zone;
};

Value constantOf(const Setting& setting) {
  if (setting.isText()) return Value::ofText(setting.text());
  if (setting.isBoolean()) return Value::ofBoolean(setting.boolean());
  return plainestNumber(setting.number(-kLargestExact, kLargestExact));
}

MappedField::MappedField(const Setting& setting, std::size_t depth, bool has_topics)
    : setting_(setting) {
  if (setting.isTable()) {
    setting.allowOnly({"pointer", "topic_level", "key", "constant", "default", "format", "scale",
                       "offset", "time_zone"});
    readOrigin(depth, has_topics);
    readFormat();
  } else if (setting.isText()) {
    pointer_ = setting.parsedBy([&](const std::string& text) { return Pointer(text, depth); });
  } else {
    fallback_ = constantOf(setting);
  }
}

void MappedField::readOrigin(std::size_t depth, bool has_topics) {
  int origins = 0;
  for (const char* key : {"pointer", "topic_level", "key", "constant"}) {
    origins += setting_[key] ? 1 : 0;
  }
  if (origins != 1) setting_.fail("needs exactly one of pointer, topic_level, key and constant");

  if (const auto given = setting_["pointer"]) {
    pointer_ = given.parsedBy([&](const std::string& text) { return Pointer(text, depth); });
  }
  if (const auto given = setting_["topic_level"]) {
    if (!has_topics) given.fail("only MQTT has topics");
    topic_level_ = static_cast<int>(given.integer(-64, 64));
    if (topic_level_ == 0) given.fail("the first level is 1, and the last is -1");
  }
  if (const auto given = setting_["key"]) {
    if (depth == 0) given.fail("only an item of an each has a key");
    key_ = depth - static_cast<std::size_t>(given.integer(1, static_cast<std::int64_t>(depth)));
  }
  if (const auto given = setting_["constant"]) {
    setting_.allowOnly({"constant"});
    fallback_ = constantOf(given);
  }
  if (const auto given = setting_["default"]) fallback_ = constantOf(given);
}

void MappedField::readFormat() {
  const Setting format = setting_["format"];
  if (format && format.text().find('%') != std::string::npos) {
    format_ = Format::kPatternTime;
    pattern_ = format.text();
  } else if (format) {
    constexpr std::array kFormats{Format::kText, Format::kNumber, Format::kBase64};
    constexpr std::array kMicrosecondsIn{1e6, 1e3, 1.0, 1e-3};
    const std::size_t choice =
        format.choice({"text", "number", "base64", "unix_s", "unix_ms", "unix_us", "unix_ns"});
    format_ = choice < kFormats.size() ? kFormats[choice] : Format::kEpochTime;
    if (format_ == Format::kEpochTime) scale_ = kMicrosecondsIn[choice - kFormats.size()];
  }

  if (setting_["scale"] || setting_["offset"]) {
    if (format && format_ != Format::kNumber) format.fail("only a number has a scale or an offset");
    format_ = Format::kNumber;
    if (const auto given = setting_["scale"]) scale_ = given.number(-1e12, 1e12);
    if (const auto given = setting_["offset"]) offset_ = given.number(-1e12, 1e12);
  }

  Zone zone;
  if (const auto given = setting_["time_zone"]) {
    if (format_ != Format::kPatternTime) given.fail("needs a format such as \"%Y-%m-%d %H:%M:%S\"");
    if (!absl::LoadTimeZone(given.text(), &zone.zone)) given.fail("is no time zone known here");
  }
  zone_ = std::make_shared<const Zone>(zone);
}

Value MappedField::find(const Scope& scope) const {
  if (pointer_)
    return pointer_->leavesItem() ? small(pointer_->find(scope)) : pointer_->find(scope);
  if (key_) return small(scope.out(*key_).key);
  if (topic_level_ == 0) return {};
  if (scope.topic.size() > kLongestShared) throw Error("the topic is too long");
  const auto levels = levelsOf(scope.topic);
  const auto index = topic_level_ > 0 ? topic_level_ - 1 : std::ssize(levels) + topic_level_;
  return index >= 0 && index < std::ssize(levels) ? Value::ofText(levels[index]) : Value();
}

Kind MappedField::kind() const {
  switch (format_) {
    case Format::kText:
    case Format::kBase64:
      return Kind::kText;
    case Format::kNumber:
      return Kind::kReal;
    case Format::kEpochTime:
    case Format::kPatternTime:
      return Kind::kTime;
    case Format::kAsItIs:
      break;
  }
  return topic_level_ != 0 ? Kind::kText : Kind::kNull;
}

Value MappedField::refine(const Value& found) const {
  if (found.isNull()) return fallback_;
  switch (format_) {
    case Format::kAsItIs:
      break;
    case Format::kText:
      if (found.kind() == Kind::kList || found.kind() == Kind::kObject) refuseFound(found, "text");
      return found.kind() == Kind::kText ? found : Value::ofText(messages::describeValue(found));
    case Format::kNumber:
      return refineNumber(found);
    case Format::kBase64: {
      const auto hex = messages::base64ToHex(messages::textOf(found));
      if (!hex || found.kind() != Kind::kText) refuseFound(found, "base64");
      return Value::ofText(*hex);
    }
    case Format::kEpochTime:
    case Format::kPatternTime:
      return refineTime(found);
  }
  return found;
}

Value MappedField::refineNumber(const Value& found) const {
  const auto number = messages::numberOf(found);
  if (!number) refuseFound(found, "a number");
  // Dividing by 10 gives 2.3 for 23, where multiplying by 0.1 gives 2.3000000000000003.
  const double divisor = std::round(1 / scale_);
  const bool divides = std::isfinite(divisor) && 1 / divisor == scale_;
  const double scaled = (divides ? *number / divisor : *number * scale_) + offset_;
  if (!std::isfinite(scaled)) refuseFound(found, "in range");
  return plainestNumber(scaled);
}

Value MappedField::refineTime(const Value& found) const {
  if (format_ == Format::kEpochTime) {
    const auto count = messages::numberOf(found);
    if (!count || *count < 0 || *count * scale_ > kLatestEpochTime) {
      refuseFound(found, "a time in " + setting_["format"].text());
    }
    return Value::ofTime(Time(Duration(std::llround(*count * scale_))));
  }
  absl::Time time;
  const std::string text(messages::textOf(found));
  if (!absl::ParseTime(pattern_, text, zone_->zone, &time, nullptr) ||
      std::abs(absl::ToDoubleMicroseconds(time - absl::UnixEpoch())) > kLatestEpochTime) {
    refuseFound(found, "a time like " + quote(pattern_));
  }
  return Value::ofTime(Time(Duration(absl::ToUnixMicros(time))));
}

}  // namespace edge::readers::json
