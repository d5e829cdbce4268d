#include <nlohmann/json.hpp>

#include <set>

#include "core/clock.h"
#include "core/epc/parts.h"
#include "core/text.h"
#include "edge-agent/console/json_parts.h"
#include "edge-agent/console/past.h"
#include "edge-agent/console/views.h"

namespace edge::console {
namespace {

using cleaning::Presence;

constexpr std::size_t kMostMatches = 50;
constexpr std::size_t kShortestFragment = 3;
constexpr std::size_t kMostVerdictsOfATag = 20;
constexpr Duration kRecentReads = 2min;
constexpr std::size_t kMostRecentReads = 400;

/// What it takes to print a Presence away from the pipeline's thread.
struct Legend {
  explicit Legend(const Sources& sources) {
    sources.control.inspect([&](const Pipeline& pipeline) {
      calendar = pipeline.calendar();
      const std::size_t count = pipeline.cleaner().layout().zones().size();
      for (const Place& place : std::span(pipeline.places()).first(count))
        zones.push_back(place.name);
    });
  }

  Json describe(const Presence& presence) const {
    constexpr std::array kBases{"read", "placed", "inferred"};
    const bool read = presence.basis == Presence::Basis::kRead;
    // A reload may have come between two slices.
    const bool named = indexOf(presence.zone) < zones.size();
    Json json = tagJson(presence.epc);
    json.update({{"zone", named ? zones[indexOf(presence.zone)] : ""},
                 {"basis", kBases.at(indexOf(presence.basis))},
                 {"since", calendar.format(presence.since)},
                 {"last_read", read ? Json(calendar.format(presence.last_read)) : Json()}});
    return json;
  }

  Calendar calendar;
  std::vector<std::string> zones;
};

/// The pipeline only copies a slice at a time. `visit` runs on the caller's thread.
void forEachPresent(const Sources& sources, const std::function<void(const Presence&)>& visit) {
  std::vector<Presence> found;
  bool more = true;
  for (std::size_t slice = 0; more; ++slice) {
    found.clear();
    sources.control.inspect(
        [&](const Pipeline& pipeline) { more = pipeline.cleaner().listPresent(slice, found); });
    std::ranges::for_each(found, visit);
  }
}

/// The tags of the loads and verdicts that are kept, with repeats.
std::vector<Epc> tagsAtPortals(const Sources& sources) {
  std::vector<Epc> epcs;
  std::vector<Value> lists;
  sources.control.inspect([&](const Pipeline&) {
    for (const auto& [name, log] : sources.watcher.portals()) {
      for (const LoadRecord& load : log.loads.items())
        lists.insert(lists.end(), {load.epcs, load.inferred_epcs});
      for (const VerdictRecord& verdict : log.left_out.items()) epcs.push_back(verdict.epc);
    }
  });
  for (const Value& list : lists) {
    for (const Value& epc : itemsOf(list)) epcs.push_back(epc.epc());
  }
  return epcs;
}

bool hasFragment(const Epc& epc, const std::string& lower_fragment) {
  const auto holds = [&](const std::optional<std::string>& text) {
    return text && lowerCase(*text).find(lower_fragment) != std::string::npos;
  };
  return holds(epc.hex()) || holds(epc.uri()) || holds(epc.elementString());
}

Json spellingsJson(const Epc& epc) {
  const auto text = [](const std::optional<std::string>& given) {
    return textOrNull(given.value_or(""));
  };
  return {{"hex", text(epc.hex())},
          {"uri", text(epc.uri())},
          {"tag_uri", text(epc.tagUri())},
          {"digital_link", text(epc.digitalLink())},
          {"element_string", text(epc.elementString())}};
}

std::vector<const VerdictRecord*> latestVerdictsOn(const Epc& epc, const Watcher& watcher) {
  std::vector<const VerdictRecord*> verdicts;
  for (const auto& [name, log] : watcher.portals()) {
    for (const auto* list : {&log.counted.items(), &log.left_out.items()}) {
      for (const VerdictRecord& verdict : *list) {
        if (verdict.epc == epc) verdicts.push_back(&verdict);
      }
    }
  }
  std::ranges::stable_sort(verdicts, std::greater(), &VerdictRecord::end);
  verdicts.resize(std::min(verdicts.size(), kMostVerdictsOfATag));
  return verdicts;
}

Json movementJson(const Event& event, const Schema& schema, const Calendar& calendar) {
  Json json{{"stream", schema.name},
            {"start", calendar.format(event.start)},
            {"end", calendar.format(event.end)},
            {"uncertain", event.uncertain}};
  for (std::size_t at = 0; at < schema.fields.size(); ++at)
    json[schema.fields[at].name] = toJson(event.fields[at], calendar);
  return json;
}

}  // namespace

Json zonesView(const Sources& sources, const api::Request& /*request*/) {
  const Legend legend(sources);
  std::vector<std::size_t> counts(legend.zones.size());
  forEachPresent(sources, [&](const Presence& presence) {
    if (indexOf(presence.zone) < counts.size()) ++counts[indexOf(presence.zone)];
  });
  Json zones = Json::array();
  for (std::size_t zone = 0; zone < counts.size(); ++zone)
    zones.push_back({{"name", legend.zones[zone]}, {"tags", counts[zone]}});
  return {{"zones", std::move(zones)}};
}

Json zoneView(const Sources& sources, const api::Request& request) {
  const Legend legend(sources);
  const auto name = std::ranges::find(legend.zones, request.part("name"));
  if (name == legend.zones.end())
    throw api::Refusal(404, "there is no zone " + quote(request.part("name")));
  const auto zone = static_cast<PlaceId>(name - legend.zones.begin());
  const std::size_t limit = request.count("limit", 50, Page::kMostItems);
  const auto after_text = request.text("after");
  const auto before_text = request.text("before");
  const bool backwards = before_text.has_value();
  const auto bound_text = backwards ? before_text : after_text;
  const Epc bound = bound_text ? Epc::parse(*bound_text) : Epc();

  // Paging by EPC needs room for one page only, and stays put while tags come and go.
  const auto nearer = [backwards](const Epc& a, const Epc& b) { return backwards ? b < a : a < b; };
  std::map<Epc, Presence, decltype(nearer)> page(nearer);
  std::size_t total = 0;
  std::size_t beyond = 0;
  forEachPresent(sources, [&](const Presence& presence) {
    if (presence.zone != zone) return;
    ++total;
    if (!bound.empty() && !nearer(bound, presence.epc)) return;
    ++beyond;
    if (page.size() == limit && (limit == 0 || !nearer(presence.epc, page.rbegin()->first))) return;
    page.emplace(presence.epc, presence);
    if (page.size() > limit) page.erase(std::prev(page.end()));
  });

  Json tags = Json::array();
  for (const auto& [epc, presence] : page) tags.push_back(legend.describe(presence));
  if (backwards) std::reverse(tags.begin(), tags.end());
  return {{"total", total},
          {"offset", backwards ? beyond - page.size() : total - beyond},
          {"tags", std::move(tags)}};
}

Json searchView(const Sources& sources, const api::Request& request) {
  const std::string text = request.text("q").value_or("");
  Json answer{{"tag", nullptr}, {"why_not", nullptr}, {"matches", Json::array()}, {"more", false}};
  try {
    const Epc epc = Epc::parse(text);
    answer["tag"] = tagJson(epc);
    // A few hex digits make a valid raw EPC, but are more likely the end of a label.
    if (epc::schemeName(epc) != "raw") return answer;
  } catch (const Error& error) {
    answer["why_not"] = error.what();
  }
  if (text.size() < kShortestFragment) return answer;

  const Legend legend(sources);
  const std::string fragment = lowerCase(text);
  std::set<Epc> found;
  const auto is_new_match = [&](const Epc& epc) {
    return found.size() <= kMostMatches && hasFragment(epc, fragment) && found.insert(epc).second &&
           found.size() <= kMostMatches;
  };
  forEachPresent(sources, [&](const Presence& presence) {
    if (is_new_match(presence.epc)) answer["matches"].push_back(legend.describe(presence));
  });
  for (const Epc& epc : tagsAtPortals(sources)) {
    if (is_new_match(epc)) answer["matches"].push_back(tagJson(epc));
  }
  answer["more"] = found.size() > kMostMatches;
  return answer;
}

Json tagView(const Sources& sources, const api::Request& request) {
  const Epc asked = Epc::parse(request.text("epc").value_or(""));
  const Legend legend(sources);
  return sources.look([&](const Pipeline& pipeline) {
    const Time now = currentTime();
    const auto presence = pipeline.cleaner().presenceOf(asked);
    const auto verdicts = latestVerdictsOn(asked, sources.watcher);
    std::vector<Echo> echoes = sources.watcher.readsOf(asked, now - kRecentReads);
    thin(echoes, kMostRecentReads);

    // The tag's own bits can be spelt in more ways than a URI that someone typed.
    Epc epc = verdicts.empty() ? asked : verdicts.front()->epc;
    if (presence) epc = presence->epc;
    Json json = tagJson(epc);
    json.update({{"scheme", epc::schemeName(epc)},
                 {"spellings", spellingsJson(epc)},
                 {"presence", presence ? legend.describe(*presence) : Json()},
                 {"time", legend.calendar.format(now)},
                 {"series", seriesJson(echoes, now, sources.watcher.antennas())},
                 {"verdicts", Json::array()}});
    for (const VerdictRecord* verdict : verdicts)
      json["verdicts"].push_back(verdictJson(*verdict, legend.calendar));
    return json;
  });
}

Json historyView(const Sources& sources, const api::Request& request) {
  const Value epc = Value::ofEpc(Epc::parse(request.text("epc").value_or("")));
  const std::size_t limit = request.count("limit", 50, Page::kMostItems);
  const Calendar calendar = Legend(sources).calendar;
  const auto before = request.time("before");

  const auto moves_it = [&](const Event& event) {
    const bool moves = event.stream == stream::kArrival || event.stream == stream::kDeparture ||
                       event.stream == stream::kPass;
    return moves && event.fields.front() == epc;
  };
  const Walk walk{.wants = moves_it,
                  .before = before ? calendar.fromUtc(*before) : kNever,
                  .stop = request.http().stop};
  const Catalog catalog;
  Json events = Json::array();
  const auto reached = walkBack(*sources.control.site(), walk, [&](const Event& event) {
    events.push_back(movementJson(event, catalog[event.stream], calendar));
    return events.size() < limit;
  });
  return {{"events", std::move(events)},
          {"before", reached ? Json(calendar.format(*reached)) : Json()}};
}

}  // namespace edge::console
