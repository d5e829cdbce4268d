#include "edge-agent/console/json_parts.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <map>

#include "edge-agent/console/views.h"

namespace edge::console {
namespace {

constexpr std::size_t kFurthestOffset = 1'000'000;

}  // namespace

Json Sources::look(const std::function<Json(const Pipeline&)>& view) const {
  Json answer;
  control.inspect([&](const Pipeline& pipeline) { answer = view(pipeline); });
  return answer;
}

Page::Page(const api::Request& request, std::size_t usual_limit)
    : offset(request.count("offset", 0, kFurthestOffset)),
      limit(request.count("limit", usual_limit, kMostItems)) {}

Json textOrNull(std::string_view text) { return text.empty() ? Json() : Json(text); }

double rounded(double number, int decimals) {
  const double parts = std::pow(10.0, decimals);
  return std::round(number * parts) / parts;
}

Json tagJson(const Epc& epc) {
  auto uri = epc.uri();
  if (!uri) uri = epc.digitalLink();
  return {{"epc", epc.text()}, {"uri", textOrNull(uri.value_or(""))}};
}

Json antennaJson(const Antenna& antenna) {
  return {{"name", antenna.name()},
          {"zone", textOrNull(antenna.zone)},
          {"portal", textOrNull(antenna.portal)},
          {"side", textOrNull(antenna.side)}};
}

Json loadJson(const LoadRecord& load, const Calendar& calendar) {
  return {{"id", toJson(load.id, calendar)},
          {"portal", toJson(load.portal, calendar)},
          {"direction", toJson(load.direction, calendar)},
          {"start", calendar.format(load.start)},
          {"end", calendar.format(load.end)},
          {"count", itemsOf(load.epcs).size()},
          {"inferred", itemsOf(load.inferred_epcs).size()},
          {"confidence", toJson(load.confidence, calendar)},
          {"partial", load.partial},
          {"uncertain", load.uncertain}};
}

Json verdictJson(const VerdictRecord& verdict, const Calendar& calendar) {
  Json json = tagJson(verdict.epc);
  json.update({{"verdict_id", verdict.id},
               {"portal", toJson(verdict.portal, calendar)},
               {"verdict", toJson(verdict.verdict, calendar)},
               {"load_id", toJson(verdict.load_id, calendar)},
               {"reads", verdict.read_count},
               {"start", calendar.format(verdict.start)},
               {"end", calendar.format(verdict.end)}});
  return json;
}

Json seriesJson(std::span<const Echo> echoes, Time origin, const Antennas& antennas) {
  std::map<AntennaId, Json> points;
  for (const Echo& echo : echoes) {
    const Json dbm = echo.centi_dbm == Echo::kNoStrength ? Json() : Json(echo.centi_dbm / 100.0);
    points[echo.antenna].push_back({rounded(toSeconds(echo.time - origin), 3), dbm});
  }
  Json series = Json::array();
  for (auto& [antenna, list] : points) {
    series.push_back(antennaJson(antennas[antenna]));
    series.back()["points"] = std::move(list);
  }
  return series;
}

}  // namespace edge::console
