#include <nlohmann/json.hpp>

#include "core/clock.h"
#include "edge-agent/console/fields.h"
#include "edge-agent/console/json_parts.h"
#include "edge-agent/console/views.h"

namespace edge::console {
namespace {

constexpr std::size_t kOverviewLoads = 6;
constexpr std::size_t kOverviewAlerts = 8;
constexpr std::size_t kMostRaisedShown = 50;
constexpr std::size_t kChartsOnAPage = 12;

Json rateJson(const Rate& rate, Time now) {
  return {{"total", rate.total()}, {"last_minute", rate.lastMinute(now)}};
}

Json readersJson(const Site& site, const Antennas& antennas, const Calendar& calendar, Time now) {
  std::map<std::string, std::map<std::uint16_t, const Antenna*>> by_reader;
  for (const Setting& reader : site.settings["readers"].entries()) by_reader[reader.name()];
  for (const Antenna& antenna : antennas.all()) {
    if (antenna.in_use) by_reader[antenna.reader][antenna.number] = &antenna;
  }
  Json readers = Json::array();
  for (const auto& [name, own] : by_reader) {
    Json list = Json::array();
    for (const auto& [number, antenna] : own) {
      Json json = antennaJson(*antenna);
      json["reads"] = rateJson(antenna->reads, now);
      json["last_read"] =
          antenna->reads.total() == 0 ? Json() : Json(calendar.format(antenna->last_read));
      json["rssi"] = antenna->mean_dbm ? Json(rounded(*antenna->mean_dbm, 1)) : Json();
      list.push_back(std::move(json));
    }
    readers.push_back({{"name", name}, {"antennas", std::move(list)}});
  }
  return readers;
}

Json alertsJson(const std::vector<std::string>& bodies) {
  Json alerts = Json::array();
  for (const std::string& body : bodies) alerts.push_back(Json::parse(body));
  return alerts;
}

Json latestSampleJson(const SensorSeries& series, const Calendar& calendar, Time now) {
  const OwnedEvent& sample = series.latest();
  return {{"name", toJson(sample.fields[field::sample::kSensor], calendar)},
          {"zone", toJson(sample.fields[field::sample::kZone], calendar)},
          {"value", toJson(sample.fields[field::sample::kValue], calendar)},
          {"unit", toJson(sample.fields[field::sample::kUnit], calendar)},
          {"quality", toJson(sample.fields[field::sample::kQuality], calendar)},
          {"time", calendar.format(sample.end)},
          {"samples", rateJson(series.rate(), now)}};
}

Json bucketsJson(const SensorSeries& series, std::size_t scale, Time now) {
  Json points = Json::array();
  for (const SensorSeries::Bucket& bucket : series.buckets(scale)) {
    if (bucket.start < now - SensorSeries::kSpans[scale]) continue;
    const auto number = [&](double value) { return bucket.count == 0 ? Json() : Json(value); };
    points.push_back({rounded(toSeconds(bucket.start - now), 1),
                      number(bucket.sum / std::max(bucket.count, 1U)), number(bucket.least),
                      number(bucket.most), bucket.rejected});
  }
  return points;
}

std::size_t scaleAskedFor(const api::Request& request) {
  const auto span = parseDuration(request.text("span").value_or("1h"));
  const auto* scale = std::ranges::find(SensorSeries::kSpans, span.value_or(0s));
  if (scale == SensorSeries::kSpans.end())
    throw api::Refusal(400, "span must be 10m, 1h, 24h or 168h");
  return static_cast<std::size_t>(scale - SensorSeries::kSpans.begin());
}

}  // namespace

Json overviewView(const Sources& sources, const api::Request& /*request*/) {
  const auto site = sources.control.site();
  const Watcher& watcher = sources.watcher;
  std::vector<std::string> alerts;
  std::vector<std::string> raised;
  Json overview = sources.look([&](const Pipeline& pipeline) {
    const Calendar& calendar = pipeline.calendar();
    const Time now = currentTime();
    Json json{{"reads", rateJson(watcher.readRate(), now)},
              {"messages", rateJson(watcher.messageRate(), now)},
              {"readers", readersJson(*site, watcher.antennas(), calendar, now)},
              {"sensors", Json::array()},
              {"loads", Json::array()}};
    for (const auto& [name, series] : watcher.sensors())
      json["sensors"].push_back(latestSampleJson(series, calendar, now));
    const auto loads = latestOf(watcher, &PortalLog::loads, "", kOverviewLoads);
    for (const LoadRecord* load : std::span(loads).first(std::min(kOverviewLoads, loads.size())))
      json["loads"].push_back(loadJson(*load, calendar));
    const auto& kept = watcher.alerts().items();
    for (auto at = kept.rbegin(); at != kept.rend() && alerts.size() < kOverviewAlerts; ++at)
      alerts.push_back(at->body);
    json["raised_total"] = pipeline.raisedAlerts().all().size();
    for (const auto& [subject, body] : pipeline.raisedAlerts().all()) {
      if (raised.size() == kMostRaisedShown) break;
      raised.push_back(body);
    }
    return json;
  });
  overview["raised"] = alertsJson(raised);
  overview["alerts"] = alertsJson(alerts);
  return overview;
}

Json sensorsView(const Sources& sources, const api::Request& request) {
  const std::size_t scale = scaleAskedFor(request);
  const Page page(request, kChartsOnAPage);
  Calendar calendar;
  std::size_t total = 0;
  std::vector<SensorSeries> shown;
  sources.control.inspect([&](const Pipeline& pipeline) {
    calendar = pipeline.calendar();
    for (const auto& [name, series] : sources.watcher.sensors()) {
      if (total++ >= page.offset && shown.size() < page.limit) shown.push_back(series);
    }
  });

  const Time now = currentTime();
  Json sensors = Json::array();
  for (const SensorSeries& series : shown) {
    sensors.push_back(latestSampleJson(series, calendar, now));
    sensors.back()["points"] = bucketsJson(series, scale, now);
  }
  return {{"time", calendar.format(now)},
          {"span", toSeconds(SensorSeries::kSpans[scale])},
          {"step", toSeconds(SensorSeries::kSpans[scale] / SensorSeries::kBuckets)},
          {"total", total},
          {"full", total == Watcher::kMostSensors},
          {"sensors", std::move(sensors)}};
}

}  // namespace edge::console
