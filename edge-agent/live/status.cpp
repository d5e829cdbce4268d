#include "edge-agent/live/status.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "edge-agent/version.h"

namespace edge {
namespace {

Json deviceJson(const Health& health, const Calendar& calendar) {
  return {
      {"state", health.state}, {"reason", health.reason}, {"since", calendar.format(health.time)}};
}

Json storeJson(const store::Health& health, const Calendar& calendar) {
  return {
      {"state", nameOf(health.state)},
      {"reason", health.reason},
      {"repair", health.repair},
      {"used_bytes", health.used_bytes},
      {"max_bytes", health.max_bytes},
      {"written_bytes", health.written_bytes},
      {"set_aside", health.set_aside},
      {"history_since", health.journal ? Json(calendar.format(health.journal->oldest)) : Json()}};
}

}  // namespace

Json statusJson(const StatusSources& agent) {
  const Calendar& calendar = agent.pipeline.calendar();
  Json status{{"agent", agent.site.agent_id},
              {"version", kVersion},
              {"run", agent.run_id},
              {"started", calendar.format(agent.started)},
              {"config_hash", agent.site.hash},
              {"reload_error", agent.reload_error ? Json(*agent.reload_error) : Json()}};
  status["clock"] = {{"set", isSetClock(calendar.toUtc(agent.pipeline.now()))},
                     {"stepped", toSeconds(calendar.ahead() - agent.ahead_at_start)}};
  std::uint64_t backlog = 0;
  Json uplinks = Json::object();
  for (const auto& [name, state] : agent.delivery.uplinkStates()) {
    uplinks[name] = {{"connected", state.connected}, {"backlog", state.backlog},
                     {"type", state.type},           {"delivered", state.delivered},
                     {"set_aside", state.set_aside}, {"last_error", state.last_error}};
    backlog = std::max(backlog, state.backlog);
  }
  status["backlog"] = backlog;
  status["uplinks"] = std::move(uplinks);
  Json& devices = status["devices"] = Json::object();
  for (const auto& [source, health] : agent.intake.health()) {
    devices[source] = deviceJson(health, calendar);
  }
  if (agent.inlet != nullptr) {
    for (const auto& [id, gateway] : agent.inlet->states()) {
      const auto known = agent.inlet->health().find(id);
      const Health unheard{agent.started, id, Health::kDown, "not heard yet"};
      devices[id] =
          deviceJson(known != agent.inlet->health().end() ? known->second : unheard, calendar);
      status["gateways"][id] = {{"seq", gateway.seq},
                                {"complete_to", calendar.format(gateway.progress)}};
    }
  }
  status["raised_alerts"] = agent.pipeline.raisedAlerts().all().size();
  status["store"] = storeJson(agent.store, calendar);
  status["counters"] = agent.counters.totals();
  return status;
}

std::string statusLine(const Json& status) {
  const auto count = [&](const char* list, const char* field, const Json& value) {
    return std::count_if(status[list].begin(), status[list].end(),
                         [&](const Json& item) { return item[field] == value; });
  };
  std::string line = fmt::format(
      "devices: {} up, {} down; uplinks: {} of {} connected; backlog: {}",
      count("devices", "state", Health::kUp), count("devices", "state", Health::kDown),
      count("uplinks", "connected", true), status["uplinks"].size(), status["backlog"].dump());
  if (const Json& error = status["reload_error"]; error.is_string()) {
    line += "; the last reload failed: " + error.get<std::string>();
  }
  return line;
}

}  // namespace edge
