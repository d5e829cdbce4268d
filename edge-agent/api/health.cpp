#include "edge-agent/api/health.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

#include "core/observation.h"

namespace edge::api {
namespace {

std::set<Port> antennasInUse(const Site& site) {
  std::set<Port> used;
  for (const char* places : {"zones", "portals"}) {
    for (const Setting& place : site.settings[places].entries()) {
      for (const char* key : {"antennas", "inside", "outside"}) {
        for (const Setting& antenna : place[key].items()) {
          if (const auto port = site.readers.findPort(antenna.text())) used.insert(*port);
        }
      }
    }
  }
  return used;
}

}  // namespace

Json devicesThatMatter(const Json& status, const Site& site) {
  Json devices = Json::object();
  for (const Setting& reader : site.settings["readers"].entries()) {
    devices[reader.name()] = {{"state", "starting"}, {"reason", ""}};
  }
  const std::set<Port> used = antennasInUse(site);
  for (const auto& [name, device] : status["devices"].items()) {
    const auto antenna = site.readers.findPort(name);
    if (!antenna || used.contains(*antenna)) devices[name] = device;
  }
  return devices;
}

std::vector<std::string> problemsIn(const Json& status, const Site& site) {
  std::vector<std::string> problems;
  const auto note = [&](const std::string& what, const std::string& why) {
    problems.push_back(why.empty() ? what : fmt::format("{}: {}", what, why));
  };
  const Json devices = devicesThatMatter(status, site);
  for (const auto& [name, device] : devices.items()) {
    const std::string state = device["state"];
    if (state != Health::kUp) note(fmt::format("{} is {}", name, state), device["reason"]);
  }
  for (const auto& [name, uplink] : status["uplinks"].items()) {
    if (uplink["connected"].get<bool>()) continue;
    note(fmt::format("the uplink {} is not connected", name), uplink["last_error"]);
  }
  if (const std::string state = status["store"]["state"]; state != "ok") {
    note("the store is " + state, status["store"]["reason"]);
  }
  if (!status["clock"]["set"].get<bool>()) note("the wall clock is not set", "");
  if (!status["reload_error"].is_null()) note("the last reload failed", status["reload_error"]);
  for (const AddedRule& rule : site.added_rules) {
    if (!rule.fault.empty()) note(fmt::format("the rule {} is set aside", rule.name), rule.fault);
  }
  return problems;
}

}  // namespace edge::api
