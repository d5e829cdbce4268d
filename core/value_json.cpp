#include "core/value_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>

namespace edge {

Json toJson(const Value& value, const Calendar& calendar) {
  switch (value.kind()) {
    case Kind::kNull:
      break;
    case Kind::kBoolean:
      return value.boolean();
    case Kind::kInteger:
      return value.integer();
    case Kind::kReal:
      return value.real();
    case Kind::kTime:
      return calendar.format(value.time());
    case Kind::kDuration:
      return toSeconds(value.duration());
    case Kind::kText:
      return value.text();
    case Kind::kEpc:
      return value.epc().text();
    case Kind::kList: {
      Json list = Json::array();
      for (const Value& item : value.list()) list.push_back(toJson(item, calendar));
      return list;
    }
    case Kind::kObject: {
      Json object = Json::object();
      for (const Member& member : value.object()) {
        object[member.name] = toJson(member.value, calendar);
      }
      return object;
    }
  }
  return nullptr;
}

Value fromJson(const Json& json) {
  if (json.is_boolean()) return Value::ofBoolean(json.get<bool>());
  const bool too_large = json.is_number_unsigned() &&
                         json.get<std::uint64_t>() > std::numeric_limits<std::int64_t>::max();
  if (json.is_number_float() || too_large) return Value::ofReal(json.get<double>());
  if (json.is_number()) return Value::ofInteger(json.get<std::int64_t>());
  if (json.is_string()) return Value::ofText(json.get_ref<const std::string&>());
  if (json.is_array()) {
    std::vector<Value> items;
    for (const Json& item : json) items.push_back(fromJson(item));
    return Value::ofList(std::move(items));
  }
  if (json.is_object()) {
    std::vector<Member> members;
    for (const auto& [name, member] : json.items()) members.push_back({name, fromJson(member)});
    return Value::ofObject(std::move(members));
  }
  return {};
}

std::string dumpJson(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

bool isUtf8(std::string_view text) {
  if (std::ranges::none_of(text, [](char byte) { return (byte & 0x80) != 0; })) return true;
  try {
    return !Json(text).dump().empty();
  } catch (const Json::type_error&) {
    return false;
  }
}

}  // namespace edge
