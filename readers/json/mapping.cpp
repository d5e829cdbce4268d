#include "readers/json/mapping.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/convert.h"
#include "core/text.h"
#include "net/mqtt_connection.h"
#include "readers/messages/document.h"

namespace edge::readers::json {
namespace {

using messages::Batch;

bool isSameValue(const Value& found, const Value& wanted) {
  const auto is_number = [](const Value& value) {
    return value.kind() == Kind::kInteger || value.kind() == Kind::kReal;
  };
  return is_number(found) && is_number(wanted) ? found.number() == wanted.number()
                                               : found == wanted;
}

/// Whether convert() can take any value of the first kind for the second.
bool canBecome(Kind given, Kind declared) {
  if (given == Kind::kNull || given == declared) return true;
  if (given == Kind::kReal) return declared == Kind::kInteger || declared == Kind::kDuration;
  return given == Kind::kText &&
         (declared == Kind::kEpc || declared == Kind::kTime || declared == Kind::kDuration);
}

void checkField(const MappedField& field, const Schema& schema) {
  const Setting& setting = field.setting();
  const auto position = schema.find(field.name());
  if (!position) {
    std::vector<std::string> names;
    names.reserve(schema.fields.size());
    for (const Field& declared : schema.fields) names.push_back(declared.name);
    setting.fail(fmt::format("the stream {} has no such field{}", schema.name,
                             didYouMean(field.name(), names)));
  }
  const Type type = schema.fields[*position].type;
  if (!canBecome(field.kind(), type.kind)) {
    setting.fail(
        fmt::format("gives {}, but the field is {}", typeName({field.kind()}), typeName(type)));
  }
  try {
    convert(field.fallback(), type);
  } catch (const Error& error) {
    setting.fail(error.what());
  }
}

}  // namespace

Mapping::Mapping(const Setting& table, bool has_topics) : table_(table) {
  table.allowOnly({"stream", "topic", "each", "when", "optional", "fields"});
  stream_ = table["stream"].text();
  target_ = findTarget(stream_);
  if (const auto given = table["topic"]) {
    if (!has_topics) given.fail("only MQTT has topics");
    topic_filter_ = given.text();
    if (!net::MqttConnection::isTopicFilter(topic_filter_)) given.fail("is not a topic filter");
  }
  for (const Setting& each : table["each"].items()) {
    // With ../ a message could have each of its items once for every other.
    each_.push_back(each.parsedBy([](const std::string& text) { return Pointer(text, 0); }));
  }
  for (const Setting& entry : table["when"].entries()) {
    try {
      conditions_.push_back({Pointer(entry.name(), each_.size()), {}});
    } catch (const Error& error) {
      entry.fail(error.what());
    }
    for (const Setting& value : entry.items())
      conditions_.back().values.push_back(constantOf(value));
  }
  if (const auto given = table["optional"]) optional_ = given.boolean();
  readFields(has_topics);
}

void Mapping::readFields(bool has_topics) {
  const Setting fields = table_["fields"];
  if (target_ != nullptr) {
    fields.allowOnly({"time"}, {target_->fields});
    for (const std::string_view name : target_->fields.first(target_->required)) {
      if (!fields[name])
        table_.fail(fmt::format("fields needs {} for the stream {}", name, stream_));
    }
  }
  for (const Setting& entry : fields.entries()) {
    MappedField field(entry, each_.size(), has_topics);
    if (!equalsIgnoringCase(entry.name(), "time")) {
      fields_.push_back(std::move(field));
    } else if (field.fallback().isNull() && canBecome(field.kind(), Kind::kTime)) {
      time_ = std::move(field);
    } else {
      entry.fail("needs a pointer, and may have a format for times");
    }
  }
}

void Mapping::check(const Catalog& catalog) const {
  if (target_ != nullptr) return;
  const auto id = catalog.find(stream_);
  if (!id || catalog.isBuiltIn(*id) || catalog[*id].has_span) {
    table_["stream"].fail(
        fmt::format("{} is not read, input, reading or a stream that CREATE STREAM declares{}",
                    quote(stream_), id ? "" : didYouMean(stream_, catalog.names())));
  }
  const Schema& schema = catalog[*id];
  for (const MappedField& field : fields_) checkField(field, schema);
  for (const Field& declared : schema.fields) {
    const auto feeds_it = [&](const MappedField& field) {
      return equalsIgnoringCase(field.name(), declared.name);
    };
    if (declared.required && std::ranges::none_of(fields_, feeds_it)) {
      table_.fail(
          fmt::format("fields needs {}, which is NOT NULL in {}", declared.name, schema.name));
    }
  }
}

bool Mapping::apply(const Value& message, std::string_view topic, Batch& batch) const {
  if (!topic_filter_.empty() && !topicMatches(topic_filter_, topic)) return false;
  return visit({.value = message, .topic = topic}, 0, batch);
}

bool Mapping::visit(const Scope& scope, std::size_t depth, Batch& batch) const {
  const Value* items = depth < each_.size() ? &each_[depth].find(scope) : nullptr;
  try {
    if (items == nullptr) return accepts(scope) && emit(scope, batch);
    if (items->isNull()) return conditions_.empty() && lack(quote(each_[depth].text()));
    if (items->kind() != Kind::kList && items->kind() != Kind::kObject) {
      throw Error(fmt::format("{} is not a list or an object", quote(each_[depth].text())));
    }
  } catch (const Error& error) {
    batch.drop("malformed", fmt::format("no {} was made: {}", stream_, error.what()));
    return true;
  }

  bool concerned = false;
  const auto enter = [&](const Value& item, Value key) {
    concerned |= visit({item, std::move(key), &scope, scope.topic}, depth + 1, batch);
  };
  for (const auto& [name, item] : messages::membersOf(*items)) enter(item, Value::ofText(name));
  if (items->kind() != Kind::kList) return concerned;
  std::int64_t position = 0;
  for (const Value& item : items->list()) enter(item, Value::ofInteger(position++));
  return concerned || position == 0;
}

bool Mapping::accepts(const Scope& scope) const {
  return std::ranges::all_of(conditions_, [&](const Condition& condition) {
    const Value& found = condition.pointer.find(scope);
    return std::ranges::any_of(condition.values,
                               [&](const Value& wanted) { return isSameValue(found, wanted); });
  });
}

bool Mapping::lack(const std::string& what) const {
  if (optional_) return false;
  throw Error(fmt::format("the message has no {}", what));
}

bool Mapping::isRequired(const MappedField& field) const {
  return target_ != nullptr &&
         std::ranges::count(target_->fields.first(target_->required), field.name()) > 0;
}

bool Mapping::emit(const Scope& scope, Batch& batch) const {
  std::vector<Member> values;
  const MappedField* missing = nullptr;
  bool found_any = false;
  for (const MappedField& field : fields_) {
    try {
      values.push_back({field.name(), field.refine(field.find(scope))});
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", field.name(), error.what()));
    }
    const bool found = !values.back().value.isNull();
    if (!found && isRequired(field)) return lack(field.origin());
    if (!found && missing == nullptr) missing = &field;
    found_any |= found && !field.isFixed();
  }
  if (target_ != nullptr) {
    target_->add(Value::ofObject(std::move(values)), stampIn(scope), batch);
    return true;
  }
  if (missing != nullptr && !found_any) return lack(missing->origin());
  batch.add(stampIn(scope), NamedEvent{.stream = stream_, .fields = std::move(values)});
  return true;
}

DeviceTime Mapping::stampIn(const Scope& scope) const {
  if (!time_) return kUnstamped;
  try {
    const Value time = convert(time_->refine(time_->find(scope)), {Kind::kTime});
    return time.isNull() ? kUnstamped : DeviceTime(time.time().time_since_epoch());
  } catch (const Error& error) {
    throw Error(fmt::format("time: {}", error.what()));
  }
}

}  // namespace edge::readers::json
