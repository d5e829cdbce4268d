#include <nlohmann/json.hpp>

#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "edge-agent/console/json_parts.h"
#include "edge-agent/console/views.h"

namespace edge::console {
namespace {

/// A stray that was heard this near in time to a load is listed with it.
constexpr Duration kAroundALoad = 2s;
/// A photocell may be some way from its antennas.
constexpr Duration kAroundAVisit = 15s;

void requirePortal(const Watcher& watcher, std::string_view name) {
  if (!name.empty() && !watcher.portals().contains(name))
    throw api::Refusal(404, "there is no portal " + quote(name));
}

const LoadRecord* findLoad(const PortalLog& log, const Value& id) {
  const auto load = std::ranges::find(log.loads.items(), id, &LoadRecord::id);
  return load == log.loads.items().end() ? nullptr : &*load;
}

/// The latest verdict on each tag that was heard with the load and is not in it.
std::vector<const VerdictRecord*> straysOf(const LoadRecord& load, const PortalLog& log) {
  std::unordered_set<Epc, Epc::Hash> listed;
  for (const Value& epc : itemsOf(load.epcs)) listed.insert(epc.epc());
  for (const Value& epc : itemsOf(load.inferred_epcs)) listed.insert(epc.epc());
  std::vector<const VerdictRecord*> strays;
  for (const VerdictRecord& tag : log.left_out.items() | std::views::reverse) {
    const bool near = tag.start <= load.end + kAroundALoad && tag.end >= load.start - kAroundALoad;
    if (near && listed.insert(tag.epc).second) strays.push_back(&tag);
  }
  return strays;
}

/// The tags that were read, and then those that were inferred.
Json membersJson(const LoadRecord& load, const PortalLog& log, const Page& page) {
  const auto seen = itemsOf(load.epcs);
  const auto inferred = itemsOf(load.inferred_epcs);
  Json rows = Json::array();
  std::unordered_map<Epc, std::size_t, Epc::Hash> row_of;
  const std::size_t end = std::min(seen.size() + inferred.size(), page.end());
  for (std::size_t at = page.offset; at < end; ++at) {
    const Epc epc = (at < seen.size() ? seen[at] : inferred[at - seen.size()]).epc();
    row_of[epc] = rows.size();
    rows.push_back(tagJson(epc));
    rows.back()["verdict"] = at < seen.size() ? "pass" : "inferred";
  }
  for (const VerdictRecord& verdict : log.counted.items()) {
    const auto row = verdict.load_id == load.id ? row_of.find(verdict.epc) : row_of.end();
    if (row == row_of.end()) continue;
    rows[row->second].update({{"verdict_id", verdict.id}, {"reads", verdict.read_count}});
  }
  return rows;
}

Json verdictsJson(std::span<const VerdictRecord* const> verdicts, const Calendar& calendar) {
  Json rows = Json::array();
  for (const VerdictRecord* verdict : verdicts) rows.push_back(verdictJson(*verdict, calendar));
  return rows;
}

/// For a verdict whose raw reads were gone: a series for each side, in place of each antenna.
Json outlineJson(const VerdictRecord& verdict, const Calendar& calendar) {
  const auto offsets = itemsOf(verdict.outline[0]);
  const auto strengths = itemsOf(verdict.outline[1]);
  const auto sides = itemsOf(verdict.outline[2]);
  std::map<std::string_view, Json> points;
  for (std::size_t at = 0; at < std::min({offsets.size(), strengths.size(), sides.size()}); ++at) {
    points[sides[at].isNull() ? "" : sides[at].text()].push_back(
        {toJson(offsets[at], calendar), toJson(strengths[at], calendar)});
  }
  Json series = Json::array();
  for (auto& [side, list] : points) {
    series.push_back({{"name", nullptr},
                      {"zone", nullptr},
                      {"portal", verdict.portal.text()},
                      {"side", textOrNull(side)},
                      {"points", std::move(list)}});
  }
  return series;
}

/// When the beam was blocked, in seconds from the verdict's start. An end is null until it is
/// known.
Json beamJson(const VerdictRecord& verdict, const PortalLog& log) {
  const auto offset = [&](Time time) { return rounded(toSeconds(time - verdict.start), 3); };
  Json windows = Json::array();
  Time blocked = kNever;
  for (const TriggerChange& change : log.trigger_changes.items()) {
    if (change.blocked) {
      if (change.time > verdict.end + kAroundAVisit) break;
      blocked = std::min(blocked, change.time);
    } else if (const Time since = std::exchange(blocked, kNever);
               since != kNever && change.time >= verdict.start - kAroundAVisit) {
      windows.push_back({offset(since), offset(change.time)});
    }
  }
  if (blocked != kNever) windows.push_back({offset(blocked), nullptr});
  return windows;
}

Json evidenceJson(const VerdictRecord& verdict, const PortalLog& log, const Antennas& antennas,
                  const Calendar& calendar) {
  Json json = verdictJson(verdict, calendar);
  json["decided"] = calendar.format(verdict.decided);
  json["series"] = verdict.outline.empty() ? seriesJson(verdict.echoes, verdict.start, antennas)
                                           : outlineJson(verdict, calendar);
  json["trigger"] = textOrNull(log.trigger);
  json["blocked"] = beamJson(verdict, log);
  json["bench"] = log.is_bench;
  if (verdict.load_id.isNull()) return json;

  if (const LoadRecord* load = findLoad(log, verdict.load_id))
    json["load"] = loadJson(*load, calendar);
  for (const PassRecord& pass : log.passes.items()) {
    if (pass.epc != verdict.epc || pass.load_id != verdict.load_id) continue;
    json["pass"] = {{"direction", toJson(pass.direction, calendar)},
                    {"confidence", toJson(pass.confidence, calendar)},
                    {"crossing", calendar.format(pass.crossing)}};
  }
  return json;
}

}  // namespace

Json portalsView(const Sources& sources, const api::Request& /*request*/) {
  return sources.look([&](const Pipeline& pipeline) {
    std::map<std::string_view, std::vector<Json>> antennas;
    for (const Antenna& antenna : sources.watcher.antennas().all())
      antennas[antenna.portal].push_back(antennaJson(antenna));
    Json portals = Json::array();
    for (const auto& [name, log] : sources.watcher.portals()) {
      const auto& loads = log.loads.items();
      const auto& changes = log.trigger_changes.items();
      portals.push_back(
          {{"name", name},
           {"antennas", antennas[name]},
           {"trigger", textOrNull(log.trigger)},
           {"blocked", !changes.empty() && changes.back().blocked},
           {"last_load", loads.empty() ? Json() : loadJson(loads.back(), pipeline.calendar())}});
    }
    return Json{{"portals", std::move(portals)}};
  });
}

Json loadsView(const Sources& sources, const api::Request& request) {
  const Page page(request, 25);
  const std::string portal = request.text("portal").value_or("");
  return sources.look([&](const Pipeline& pipeline) {
    requirePortal(sources.watcher, portal);
    const auto latest = latestOf(sources.watcher, &PortalLog::loads, portal, page.end());
    Json loads = Json::array();
    for (const LoadRecord* load : page.of(latest))
      loads.push_back(loadJson(*load, pipeline.calendar()));
    return Json{{"total", latest.size()}, {"loads", std::move(loads)}};
  });
}

Json loadView(const Sources& sources, const api::Request& request) {
  const Page page(request, 50);
  const Value id = Value::ofText(request.part("id"));
  return sources.look([&](const Pipeline& pipeline) {
    for (const auto& [name, log] : sources.watcher.portals()) {
      const LoadRecord* load = findLoad(log, id);
      if (load == nullptr) continue;
      const auto strays = straysOf(*load, log);
      Json json = loadJson(*load, pipeline.calendar());
      json["tags"] = membersJson(*load, log, page);
      json["left_out"] = verdictsJson(page.of(strays), pipeline.calendar());
      json["left_out_total"] = strays.size();
      return json;
    }
    throw api::Refusal(404, "the load " + quote(id.text()) + " is not among the recent ones");
  });
}

Json leftOutView(const Sources& sources, const api::Request& request) {
  const Page page(request, 25);
  const std::string portal = request.text("portal").value_or("");
  return sources.look([&](const Pipeline& pipeline) {
    requirePortal(sources.watcher, portal);
    const auto latest = latestOf(sources.watcher, &PortalLog::left_out, portal, page.end());
    return Json{{"total", latest.size()},
                {"verdicts", verdictsJson(page.of(latest), pipeline.calendar())}};
  });
}

Json verdictView(const Sources& sources, const api::Request& request) {
  const std::size_t id = request.count("id", 0, std::numeric_limits<std::size_t>::max());
  // Ids begin again at each start, so an old link must not show another tag.
  const Epc epc = Epc::parse(request.text("epc").value_or(""));
  return sources.look([&](const Pipeline& pipeline) {
    for (const auto& [name, log] : sources.watcher.portals()) {
      for (const auto* list : {&log.counted.items(), &log.left_out.items()}) {
        const auto at = std::ranges::lower_bound(*list, id, {}, &VerdictRecord::id);
        if (at == list->end() || at->id != id || at->epc != epc) continue;
        return evidenceJson(*at, log, sources.watcher.antennas(), pipeline.calendar());
      }
    }
    throw api::Refusal(404, "the reads behind this verdict are no longer kept");
  });
}

}  // namespace edge::console
