#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

#include "core/value_json.h"
#include "tests/support/support.h"
#include "transport/epcis/event_builder.h"

namespace edge::epcis {

/// Stands in for the rule engine. Arguments are written as one JSON object, and a clause has its
/// n-th argument on line n + 1 of "rule.sql".
class Rig {
 public:
  explicit Rig(const std::string& site = "", const std::string& zone = "UTC")
      : calendar_(*Calendar::inZone(zone)),
        profile_(Setting::parse(site)["epcis"], places_, calendar_) {}

  static std::vector<Member> argumentsOf(const std::string& json) {
    const Value object = fromJson(Json::parse(json));
    return {object.object().begin(), object.object().end()};
  }

  /// Nothing is known of the arguments until the rule runs.
  EmitClause clauseOf(const std::string& type, const std::vector<Member>& arguments) const {
    EmitClause clause{.rule = "rule", .target = type, .where = {source_, 1, 1}};
    for (const Member& argument : arguments) {
      clause.arguments.push_back(
          {argument.name, {source_, static_cast<int>(clause.arguments.size()) + 2, 1}});
    }
    return clause;
  }

  std::string loadError(const EmitClause& clause) const {
    return test::errorOf([&] { profile_.prepare(clause); });
  }

  /// With every argument a constant.
  std::string loadError(const std::string& type, const std::string& json) const {
    return loadError(constantClauseOf(type, argumentsOf(json)));
  }

  Message build(const std::string& type, const std::vector<Member>& arguments) const {
    const std::vector<Value> values = valuesOf(arguments);
    return profile_.prepare(clauseOf(type, arguments))->build({row, values}, "urn:uuid:1");
  }

  Message build(const std::string& type, const std::string& json) const {
    return build(type, argumentsOf(json));
  }

  /// The event, which must be valid.
  Json event(const std::string& type, const std::string& json) const {
    const Message message = build(type, json);
    CHECK(message.fault == "");
    return Json::parse(message.body);
  }

  std::optional<Packing> packing(const std::string& type, const std::string& json) const {
    const std::vector<Member> arguments = argumentsOf(json);
    const std::vector<Value> values = valuesOf(arguments);
    return profile_.prepare(clauseOf(type, arguments))->packingOf({row, values});
  }

  Event row{.time = test::at(5), .start = test::at(0), .end = test::at(1.25)};

 private:
  static std::vector<Value> valuesOf(const std::vector<Member>& arguments) {
    std::vector<Value> values;
    values.reserve(arguments.size());
    for (const Member& argument : arguments) values.push_back(argument.value);
    return values;
  }

  EmitClause constantClauseOf(const std::string& type, const std::vector<Member>& arguments) const {
    EmitClause clause = clauseOf(type, arguments);
    for (std::size_t i = 0; i < arguments.size(); ++i)
      clause.arguments[i].constant = arguments[i].value;
    return clause;
  }

  std::shared_ptr<const Source> source_ = std::make_shared<Source>(Source{"rule.sql", ""});
  std::vector<Place> places_ = {
      {"door-1", "urn:epc:id:sgln:0614141.00777.1"}, {"yard", "geo:50.9,6.9"}, {"attic", ""}};
  Calendar calendar_;
  Profile profile_;
};

inline constexpr const char* kCaseUrn = "urn:epc:id:sgtin:0614141.812345.6789";
inline constexpr const char* kPalletUrn = "urn:epc:id:sscc:0614141.1234567890";

/// The arguments of a valid ObjectEvent, then `more`.
inline std::string observing(const std::string& more) {
  return R"({"action":"OBSERVE","epcList":"3074257BF7194E4000001A85")" +
         (more.empty() ? "" : "," + more) + "}";
}

}  // namespace edge::epcis
