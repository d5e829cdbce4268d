#include "edge-agent/journal/clock_marks.h"

#include <nlohmann/json.hpp>

#include "core/value_json.h"

namespace edge::journal {
namespace {

constexpr const char* kPlainMark = "clock_unset";
/// EPCIS has no field for doubt, and wants a namespace for any other.
constexpr const char* kEpcisMark = "edgeAgent:clockUnset";
constexpr const char* kMarkPrefix = "edgeAgent";
constexpr const char* kMarkNamespace = "urn:rfid-edge-agent:";

/// Times further than this from the unset clock's reading are a user's, or an earlier run's.
constexpr Duration kUnsetClockReach = 366 * 24h;

const char* markFor(const Message& message) {
  return message.type == Message::Type::kEpcis ? kEpcisMark : kPlainMark;
}

void moveTimes(Json& json, Time before, Duration step) {
  if (json.is_structured()) {
    for (Json& part : json) moveTimes(part, before, step);
  } else if (json.is_string()) {
    const auto time = parseTime(json.get_ref<const std::string&>());
    if (time && abs(*time - before) < kUnsetClockReach) json = formatTime(*time + step);
  }
}

std::string localOffsetOf(const Json& event, const Calendar& site) {
  return formatOffset(site.utcOffset(parseTime(event.value("eventTime", "")).value_or(Time())));
}

}  // namespace

void markClockUnset(Message& message) {
  Json body = Json::parse(message.body, nullptr, false);
  if (!body.is_object()) return;
  body[markFor(message)] = true;
  message.body = dumpJson(body);
  message.clock_unset = true;
  if (message.type != Message::Type::kEpcis) return;
  Json namespaces = message.namespaces.empty() ? Json::object() : Json::parse(message.namespaces);
  namespaces[kMarkPrefix] = kMarkNamespace;
  message.namespaces = dumpJson(namespaces);
}

void correctClock(Message& message, Time before, Duration step, const Calendar& site) {
  Json body = Json::parse(message.body, nullptr, false);
  if (!body.is_object()) return;
  const bool is_epcis = message.type == Message::Type::kEpcis;
  const bool is_local = is_epcis && body["eventTimeZoneOffset"] == localOffsetOf(body, site);
  body.erase(markFor(message));
  moveTimes(body, before, step);
  if (is_local) body["eventTimeZoneOffset"] = localOffsetOf(body, site);
  message.body = dumpJson(body);
  if (message.namespaces.empty()) return;
  Json namespaces = Json::parse(message.namespaces);
  namespaces.erase(kMarkPrefix);
  message.namespaces = namespaces.empty() ? "" : dumpJson(namespaces);
}

}  // namespace edge::journal
