#include "edge-agent/api/metrics.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <map>

#include "edge-agent/api/health.h"

namespace edge::api {
namespace {

using Labels = std::vector<std::pair<std::string_view, std::string>>;

/// Gathers samples under their names, as the format demands.
class Exposition {
 public:
  /// A name that ends in `_total` is a counter, and any other a gauge.
  template <typename Number>
  void add(std::string_view name, std::string_view help, const Number& value,
           const Labels& labels = {}) {
    const std::string full = fmt::format("{}{}", name.starts_with("process_") ? "" : kPrefix, name);
    std::string& family = families_[full];
    if (family.empty()) {
      family = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", full, help,
                           name.ends_with("_total") ? "counter" : "gauge");
    }
    family += fmt::format("{}{} {}\n", full, labelText(labels), static_cast<double>(value));
  }

  std::string text() const {
    std::string all;
    for (const auto& [name, family] : families_) all += family;
    return all;
  }

 private:
  static constexpr const char* kPrefix = "edge_agent_";

  static std::string labelText(const Labels& labels) {
    std::string text;
    for (const auto& [name, value] : labels) {
      // One byte of a device's name that is not UTF-8 would fail the whole scrape.
      const auto valid = Json::parse(dumpJson(value)).get<std::string>();
      text += fmt::format(
          R"({}{}="{}")", text.empty() ? '{' : ',', name,
          absl::StrReplaceAll(valid, {{"\\", R"(\\)"}, {"\"", R"(\")"}, {"\n", R"(\n)"}}));
    }
    return text.empty() ? text : text + '}';
  }

  std::map<std::string, std::string> families_;
};

/// `stage.what` is a metric of its own. An uplink's name, a reason and a third part are labels.
void addCounter(Exposition& out, const std::string& name, std::uint64_t total) {
  std::vector<std::string> parts = absl::StrSplit(name, '.');
  Labels labels;
  if (parts.size() > 2 && parts[0] == "uplink") {
    labels.emplace_back("uplink", parts[1]);
    parts.erase(parts.begin() + 1);
  }
  if (parts.size() < 2) return;
  const std::string rest = fmt::format("{}", fmt::join(parts.begin() + 2, parts.end(), "."));
  if (parts[1] == "dropped") {
    labels.insert(labels.end(), {{"stage", parts[0]}, {"reason", rest}});
    return out.add("dropped_total", "What was thrown away.", total, labels);
  }
  if (!rest.empty()) labels.emplace_back("kind", rest);
  out.add(fmt::format("{}_{}_total", parts[0], parts[1]),
          fmt::format("The counter {}.{} of the status message.", parts[0], parts[1]), total,
          labels);
}

void addStatus(Exposition& out, const Json& status, const Site& site) {
  out.add("info", "Which agent this is.", 1,
          {{"agent", status["agent"]},
           {"version", status["version"]},
           {"config_hash", status["config_hash"]}});
  if (const auto started = parseTime(status["started"].get<std::string>())) {
    out.add("process_start_time_seconds", "When this run began.",
            toSeconds(started->time_since_epoch()));
  }
  out.add("clock_set", "Whether the wall clock is set.", status["clock"]["set"].get<bool>());
  out.add("reload_failed", "Whether the last reload failed.", !status["reload_error"].is_null());
  out.add("raised_alerts", "Alerts that stand raised.", status["raised_alerts"]);
  const Json devices = devicesThatMatter(status, site);
  for (const auto& [name, device] : devices.items()) {
    out.add("device_up", "Whether a reader, antenna or sensor is up.",
            device["state"] == Health::kUp, {{"device", name}});
  }
  for (const auto& [name, uplink] : status["uplinks"].items()) {
    const Labels labels{{"uplink", name}};
    out.add("uplink_connected", "Whether it is connected.", uplink["connected"].get<bool>(),
            labels);
    out.add("uplink_backlog_messages", "Messages that wait for it.", uplink["backlog"], labels);
  }
  const Json& store = status["store"];
  out.add("store_ok", "Whether the store is neither full nor failing.", store["state"] == "ok");
  out.add("store_used_bytes", "The store's size.", store["used_bytes"]);
  out.add("store_max_bytes", "The store's cap.", store["max_bytes"]);
  out.add("store_written_bytes_total", "What commits sent to the disk.", store["written_bytes"]);
  out.add("store_set_aside_messages", "Messages that are kept but not sent.", store["set_aside"]);
}

void addEngine(Exposition& out, Control& agent) {
  std::vector<rules::RuleStats> rules;
  std::vector<std::pair<std::string, rules::TableStats>> tables;
  agent.inspect([&](const Pipeline& pipeline) {
    rules = pipeline.engine().stats();
    for (const auto& it : pipeline.engine().tableStats()) tables.emplace_back(it.table->name, it);
  });
  for (const rules::RuleStats& rule : rules) {
    const Labels labels{{"rule", rule.name}};
    out.add("rule_rows_in_total", "Events that reached the rule.", rule.rows_in, labels);
    out.add("rule_rows_out_total", "Rows that the rule gave.", rule.rows_out, labels);
    out.add("rule_drops_total", "Times that the rule ran out of MEMORY.", rule.drops, labels);
    out.add("rule_state_bytes", "The state that the rule holds.", rule.state_bytes, labels);
    out.add("rule_cost_seconds_total", "The time that the rule took, estimated from a sample.",
            std::chrono::duration<double>(rule.cost).count(), labels);
  }
  for (const auto& [name, table] : tables) {
    out.add("table_rows", "The table's rows.", table.rows, {{"table", name}});
    out.add("table_state_bytes", "The table's size.", table.state_bytes, {{"table", name}});
  }
  const auto site = agent.site();
  out.add("rules_set_aside", "Added rules that no longer fit the site.",
          std::ranges::count_if(site->added_rules, [](auto& it) { return !it.fault.empty(); }));
}

void addProcess(Exposition& out) {
  timespec used{};
  ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  const std::chrono::duration<double> cpu =
      std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
  out.add("process_cpu_seconds_total", "User and system CPU time.", cpu.count());
  std::int64_t pages = 0;
  std::int64_t resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> pages >> resident_pages) {
    out.add("process_resident_memory_bytes", "Resident memory.",
            resident_pages * ::sysconf(_SC_PAGESIZE));
  }
}

}  // namespace

std::string prometheusMetrics(Control& agent) {
  Exposition out;
  addStatus(out, agent.status(), *agent.site());
  // With the zeros, or Prometheus would miss a counter's first rise.
  for (const auto& [name, total] : agent.counters().totalsWithZeros()) addCounter(out, name, total);
  addEngine(out, agent);
  addProcess(out);
  return out.text();
}

}  // namespace edge::api
