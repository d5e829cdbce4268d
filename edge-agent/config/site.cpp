#include "edge-agent/config/site.h"

#include <fmt/core.h>
#include <glob.h>

#include <algorithm>
#include <set>
#include <thread>

#include "core/source_file.h"
#include "core/text.h"
#include "core/value.h"

namespace edge {
namespace {

constexpr std::string_view kWildcards = "*?[";
/// What one thread must still do for all of them leaves little to gain from more.
constexpr std::size_t kUsualMostWorkers = 8;

/// The files that `pattern` names, sorted. The folder of the file that has it is taken literally.
std::vector<std::filesystem::path> matchFiles(const Setting& pattern) {
  std::string folder;
  for (const char letter :
       std::filesystem::path(pattern.where().source->name).parent_path().string()) {
    if (letter == '\\' || kWildcards.find(letter) != std::string_view::npos) folder += '\\';
    folder += letter;
  }
  glob_t found{};
  glob((std::filesystem::path(folder) / pattern.text()).c_str(), 0, nullptr, &found);
  std::vector<std::filesystem::path> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return files;
}

void warn(Site& site, const Setting& setting, const std::string& message) {
  site.warnings.emplace_back(Error(setting.where(), message).what());
}

void loadRuleFiles(Site& site, const Setting& patterns) {
  std::set<std::filesystem::path> loaded;
  for (const Setting& pattern : patterns.items()) {
    const auto files = matchFiles(pattern);
    if (files.empty() && pattern.text().find_first_of(kWildcards) == std::string::npos) {
      pattern.fail(fmt::format("there is no file {}", quote(pattern.path().string())));
    }
    if (files.empty())
      warn(site, pattern, fmt::format("no file matches {}", quote(pattern.text())));
    for (const auto& file : files) {
      if (std::filesystem::is_directory(file)) {
        pattern.fail(fmt::format("{} is a folder; name its files, as in \"rules/*.sql\"",
                                 quote(file.string())));
      }
      if (loaded.insert(file.lexically_normal()).second)
        site.rule_files.push_back(loadSource(file));
    }
  }
}

void readAgentTable(Site& site, const Setting& agent) {
  agent.allowOnly({"id", "data_dir", "time_zone", "rules", "max_delay", "forward", "workers"});
  site.agent_id = agent["id"].text();
  if (!isPublishableName(site.agent_id))
    agent["id"].fail("must be 1 to 64 letters, digits, _ or -");
  if (const auto given = agent["data_dir"]) site.data_dir = given.path();
  if (const auto given = agent["max_delay"]) site.max_delay = given.duration(0s, 1min);
  site.workers = std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, kUsualMostWorkers);
  if (const auto given = agent["workers"])
    site.workers = static_cast<std::size_t>(given.integer(1, 64));
  if (const auto given = agent["time_zone"]) {
    const auto calendar = Calendar::inZone(given.text());
    if (!calendar) {
      given.fail(fmt::format("{} is no time zone known here; use a name such as \"Europe/Berlin\"",
                             quote(given.text())));
    }
    site.calendar = *calendar;
  }
  loadRuleFiles(site, agent["rules"]);
}

void warnOfSharedAddresses(Site& site) {
  std::set<std::string> addresses;
  for (const Setting& reader : site.settings["readers"].entries()) {
    const Setting address = reader["address"];
    if (!address || addresses.insert(address.text()).second) continue;
    warn(site, address, "another reader has this address, and a reader takes only one client");
  }
}

void readHttpTable(Site& site, const Setting& table) {
  const HttpSettings& http = site.http.emplace(HttpSettings::from(table));
  if (!http.isLoopback() && !http.tls) {
    warn(site, table["listen"], "without cert_file, tokens cross the network unencrypted");
  }
}

std::string hashOf(const Site& site) {
  std::vector<Value> texts{Value::ofText(std::to_string(site.settings.digest()))};
  for (const auto& file : site.rule_files) texts.push_back(Value::ofText(file->text));
  return fmt::format("{:016x}", Value::ofList(std::move(texts)).hash());
}

}  // namespace

Site Site::load(const std::filesystem::path& file) {
  Site site{.settings = Setting::load(file), .data_dir = file.parent_path() / "state"};
  const Setting& root = site.settings;
  root.allowOnly({"agent", "readers", "zones", "portals", "cleaning", "filters", "repair", "routes",
                  "links", "sensors", "outputs", "epcis", "uplinks", "store", "http", "gateways"});
  readAgentTable(site, root["agent"]);
  site.store = store::Limits::from(root["store"]);

  for (const Setting& reader : root["readers"].namedEntries()) site.readers.intern(reader.name());
  if (site.readers.size() > 0) site.readers.closeToPorts();
  warnOfSharedAddresses(site);

  if (const auto http = root["http"]) readHttpTable(site, http);
  site.hash = hashOf(site);
  return site;
}

Site Site::withAddedRules(std::vector<AddedRule> rules) const {
  Site site = *this;
  for (const AddedRule& former : added_rules) std::erase(site.rule_files, former.source);
  site.added_rules = std::move(rules);
  for (const AddedRule& rule : site.added_rules) {
    if (rule.fault.empty()) site.rule_files.push_back(rule.source);
  }
  site.hash = hashOf(site);
  return site;
}

}  // namespace edge
