#include "core/catalog.h"

#include "core/text.h"

namespace edge {
namespace {

Field needed(const char* name, Kind kind) { return {name, {kind}, true}; }
Field nullable(const char* name, Kind kind) { return {name, {kind}}; }
Field sparse(const char* name, Kind kind) { return {name, {kind}, false, true}; }
Field listOf(const char* name, Kind item) { return {name, {Kind::kList, item}}; }

Schema raw(const char* name, std::vector<Field> fields) { return {name, std::move(fields)}; }
Schema cleaned(const char* name, std::vector<Field> fields) {
  return {name, std::move(fields), true};
}

/// In the order of the ids in `stream`.
std::vector<Schema> builtInStreams() {
  using enum Kind;
  return {
      raw("read", {needed("reader", kText), needed("antenna", kInteger), needed("epc", kEpc),
                   sparse("rssi", kReal), sparse("phase", kReal), sparse("frequency", kInteger),
                   sparse("count", kInteger), sparse("pc", kInteger), sparse("tid", kText)}),
      raw("input", {needed("reader", kText), needed("port", kInteger), needed("state", kBoolean)}),
      raw("reading", {needed("sensor", kText), needed("value", kReal)}),
      raw("health", {needed("source", kText), needed("state", kText), nullable("reason", kText)}),
      cleaned("arrival", {needed("epc", kEpc), needed("zone", kText), nullable("previous", kText),
                          nullable("inferred", kBoolean)}),
      cleaned("departure", {needed("epc", kEpc), needed("zone", kText), nullable("next", kText),
                            nullable("inferred", kBoolean)}),
      cleaned("sighting", {needed("epc", kEpc), needed("portal", kText)}),
      cleaned("pass", {needed("epc", kEpc), needed("portal", kText), nullable("direction", kText),
                       nullable("load_id", kText), nullable("confidence", kReal),
                       nullable("inferred", kBoolean)}),
      cleaned("load",
              {nullable("id", kText), needed("portal", kText), nullable("direction", kText),
               listOf("epcs", kEpc), listOf("inferred_epcs", kEpc), nullable("count", kInteger),
               nullable("confidence", kReal), nullable("partial", kBoolean)}),
      cleaned("sample", {needed("sensor", kText), nullable("zone", kText), nullable("value", kReal),
                         nullable("unit", kText), nullable("quality", kText),
                         nullable("device_id", kText), sparse("raw", kReal)}),
      cleaned("evidence",
              {needed("epc", kEpc), needed("portal", kText), needed("verdict", kText),
               nullable("load_id", kText), nullable("reads", kInteger), listOf("offsets", kReal),
               listOf("rssi", kReal), listOf("sides", kText)}),
  };
}

}  // namespace

Catalog::Catalog() {
  for (Schema& schema : builtInStreams()) add(std::move(schema));
  built_in_count_ = size();
}

StreamId Catalog::add(Schema schema) {
  const auto id = static_cast<StreamId>(schemas_.size());
  by_lower_name_.insert_or_assign(lowerCase(schema.name), id);
  schemas_.push_back(std::move(schema));
  return id;
}

std::optional<StreamId> Catalog::find(std::string_view name) const {
  const auto found = by_lower_name_.find(lowerCase(name));
  if (found == by_lower_name_.end()) return std::nullopt;
  return found->second;
}

std::vector<std::string> Catalog::names() const {
  std::vector<std::string> names;
  names.reserve(by_lower_name_.size());
  for (const auto& [lower_name, id] : by_lower_name_) names.push_back((*this)[id].name);
  return names;
}

}  // namespace edge
