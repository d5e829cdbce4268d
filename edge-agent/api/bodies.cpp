#include "edge-agent/api/bodies.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "core/json_parser.h"

namespace edge::api {
namespace {

/// A rule is planned on the pipeline's thread. A long list belongs in a table.
constexpr std::size_t kLongestRuleText = std::size_t{256} << 10;
constexpr std::size_t kMostBodyValues = 100;

}  // namespace

Body::Body(const Request& request, std::initializer_list<std::string_view> keys)
    : object_(parseJson(request.http().body, {.most_values = kMostBodyValues})) {
  if (object_.kind() != Kind::kObject) throw Error("the body must be a JSON object");
  for (const Member& member : object_.object()) {
    if (std::ranges::count(keys, member.name) > 0) continue;
    throw Error(fmt::format("unknown key {}{}", quote(member.name),
                            didYouMean(member.name, std::span(keys.begin(), keys.size()))));
  }
}

const Value* Body::find(std::string_view key) const {
  for (const Member& member : object_.object()) {
    if (member.name == key && !member.value.isNull()) return &member.value;
  }
  return nullptr;
}

std::optional<std::string> Body::text(std::string_view key) const {
  const Value* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (value->kind() != Kind::kText) throw Error(fmt::format("{}: must be text", key));
  return std::string(value->text());
}

std::size_t Body::count(std::string_view key, std::size_t otherwise, std::size_t most) const {
  const Value* value = find(key);
  if (value == nullptr) return otherwise;
  if (value->kind() != Kind::kInteger || value->integer() < 1 ||
      std::cmp_greater(value->integer(), most)) {
    throw Error(fmt::format("{}: must be a whole number from 1 to {}", key, most));
  }
  return static_cast<std::size_t>(value->integer());
}

std::shared_ptr<const Source> Body::ruleText(std::string name) const {
  const auto given = text("text");
  if (!given) throw Error("text: is missing");
  if (given->size() > kLongestRuleText) {
    throw Refusal(413, fmt::format("a rule has at most {} KiB", kLongestRuleText >> 10));
  }
  // One that was pasted from a file may start with that file's mark.
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return std::make_shared<const Source>(
      Source{std::move(name),
             given->substr(given->starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0)});
}

Json fieldsJson(const Schema& schema) {
  Json fields = Json::array();
  for (const Field& field : schema.fields) {
    fields.push_back({{"name", field.name}, {"type", typeName(field.type)}});
  }
  return fields;
}

}  // namespace edge::api
