#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "edge-agent/api/client.h"
#include "edge-agent/commands/commands.h"
#include "edge-agent/line_printer.h"

namespace edge::commands {
namespace {

struct StatusArguments {
  api::Target target;
  bool json = false;
};

using StatusRow = std::vector<std::string>;

std::string statusCell(const Json& value) {
  return api::printable(value.is_string() ? value.get<std::string>() : dumpJson(value));
}

std::string inBytes(double bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  if (bytes < 1024 * 1024) return fmt::format("{:.0f} KB", bytes / 1024);
  return fmt::format("{:.1f} MB", bytes / (1024 * 1024));
}

/// The first row is the heading. A table with no other is left out.
void printColumns(const std::vector<StatusRow>& rows) {
  if (rows.size() < 2) return;
  std::vector<std::size_t> widths(rows.front().size());
  for (const StatusRow& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at)
      widths[at] = std::max(widths[at], row[at].size());
  }
  printLine("");
  for (const StatusRow& row : rows) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at)
      line += fmt::format("{:<{}}  ", row[at], widths[at]);
    printLine(line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void printSummary(const Json& status) {
  const auto started = parseTime(statusCell(status.at("started"))).value_or(Time());
  const auto now = parseTime(statusCell(status.at("time"))).value_or(started);
  printLine(fmt::format("{} has been up for {} (version {}, configuration {})",
                        statusCell(status.at("agent")),
                        formatDuration(std::chrono::floor<std::chrono::seconds>(now - started)),
                        statusCell(status.at("version")), statusCell(status.at("config_hash"))));
  const Json& store = status.at("store");
  printLine(fmt::format("backlog {}, raised alerts {}, store {} of {}",
                        statusCell(status.at("backlog")), statusCell(status.at("raised_alerts")),
                        inBytes(store.at("used_bytes")), inBytes(store.at("max_bytes"))));
  if (status.at("problems").empty()) printLine("no problems");
  for (const Json& problem : status.at("problems")) printLine("problem: " + statusCell(problem));
}

void printDetails(const Json& status) {
  std::vector<StatusRow> rows{{"DEVICE", "STATE", "SINCE", "REASON"}};
  for (const auto& [name, it] : status.at("devices").items()) {
    rows.push_back({api::printable(name), statusCell(it.at("state")), statusCell(it.at("since")),
                    statusCell(it.at("reason"))});
  }
  printColumns(rows);

  rows = {{"UPLINK", "TYPE", "CONNECTED", "BACKLOG", "DELIVERED"}};
  for (const auto& [name, it] : status.at("uplinks").items()) {
    rows.push_back({api::printable(name), statusCell(it.at("type")),
                    it.at("connected").get<bool>() ? "yes" : "no", statusCell(it.at("backlog")),
                    statusCell(it.at("delivered"))});
  }
  printColumns(rows);

  rows = {{"RULE", "IN", "OUT", "STATE", "FROM"}};
  for (const Json& it : status.at("rules")) {
    rows.push_back({statusCell(it.at("name")), statusCell(it.at("rows_in")),
                    statusCell(it.at("rows_out")), inBytes(it.at("state_bytes")),
                    statusCell(it.at("origin"))});
  }
  printColumns(rows);

  rows = {{"COUNTER", "TOTAL"}};
  for (const auto& [name, total] : status.at("counters").items()) {
    rows.push_back({api::printable(name), statusCell(total)});
  }
  printColumns(rows);
}

int showStatus(const StatusArguments& arguments) {
  api::Client agent(arguments.target);
  Json status = agent.get("/api/v1/status", {});
  status["rules"] = agent.get("/api/v1/rules", {})["rules"];
  if (arguments.json) {
    printLine(dumpJson(status));
  } else {
    printSummary(status);
    printDetails(status);
  }
  return 0;
}

}  // namespace

void declareStatus(Command command) {
  const auto arguments = std::make_shared<StatusArguments>();
  arguments->target.declare(command);
  command.add("--json", arguments->json, "Print one JSON object instead of tables");
  command.onRun([arguments] { return showStatus(*arguments); });
}

}  // namespace edge::commands
