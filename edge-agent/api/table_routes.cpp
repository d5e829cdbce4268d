#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>

#include "core/log.h"
#include "core/text.h"
#include "edge-agent/api/bodies.h"
#include "edge-agent/api/parts.h"
#include "edge-agent/tables/table_commands.h"

namespace edge::api {
namespace {

constexpr std::size_t kUsualPage = 1000;
constexpr std::size_t kLargestPage = 10'000;

rules::TableStats tableNamed(const rules::Engine& engine, std::string_view name) {
  std::vector<std::string> names;
  for (const rules::TableStats& stats : engine.tableStats()) {
    if (equalsIgnoringCase(stats.table->name, name)) return stats;
    names.push_back(stats.table->name);
  }
  throw Refusal(404, fmt::format("there is no table {}{}", quote(name), didYouMean(name, names)));
}

class TableRoutes final : public Extension {
 public:
  explicit TableRoutes(Control& agent) : agent_(agent) {}

  std::vector<Route> routes() override {
    return {
        {"GET", "/api/v1/tables", Access::kRead, [this](const Request&) { return list(); }},
        {"GET", "/api/v1/tables/{name}", Access::kRead, std::bind_front(&TableRoutes::page, this)},
        {"POST", "/api/v1/tables/{name}", Access::kChange,
         std::bind_front(&TableRoutes::change, this)}};
  }

 private:
  net::HttpResponse list() {
    Json tables = Json::array();
    agent_.inspect([&](const Pipeline& pipeline) {
      const std::vector<const Schema*> writable = pipeline.engine().tables();
      for (const rules::TableStats& stats : pipeline.engine().tableStats()) {
        tables.push_back({{"name", stats.table->name},
                          {"columns", fieldsJson(*stats.table)},
                          {"rows", stats.rows},
                          {"state_bytes", stats.state_bytes},
                          {"writable", std::ranges::count(writable, stats.table) > 0}});
      }
    });
    return jsonResponse({{"tables", std::move(tables)}});
  }

  net::HttpResponse page(const Request& request) {
    const std::size_t offset = request.count("offset", 0, std::numeric_limits<int>::max());
    const std::size_t limit = request.count("limit", kUsualPage, kLargestPage);
    Schema table;
    std::size_t total = 0;
    std::vector<std::vector<Value>> values;
    Calendar calendar;
    agent_.inspect([&](const Pipeline& pipeline) {
      const rules::TableStats stats = tableNamed(pipeline.engine(), request.part("name"));
      table = *stats.table;
      total = stats.rows;
      values = pipeline.engine().tableRows(table.name, offset, limit);
      calendar = pipeline.calendar();
    });

    Json rows = Json::array();
    for (const std::vector<Value>& fields : values) {
      Json& row = rows.emplace_back(Json::object());
      for (std::size_t column = 0; column < table.fields.size(); ++column) {
        row[table.fields[column].name] = toJson(fields[column], calendar);
      }
    }
    return jsonResponse({{"name", table.name},
                         {"columns", fieldsJson(table)},
                         {"total", total},
                         {"offset", offset},
                         {"rows", std::move(rows)}});
  }

  net::HttpResponse change(const Request& request) {
    std::string table;
    agent_.inspect([&](const Pipeline& pipeline) {
      table = tableNamed(pipeline.engine(), request.part("name")).table->name;
    });
    auto command = tables::TableCommand::decode({.table = table, .payload = request.http().body});
    if (!command.fault.empty()) throw Error(command.fault);
    const bool is_new = agent_.changeTable(std::move(command.change));
    log::debug("http: {} changed the table {}", request.http().peer.host, table);
    return jsonResponse({{"ok", true}, {"table", table}, {"repeat", !is_new}});
  }

  Control& agent_;
};

}  // namespace

std::unique_ptr<Extension> makeTableRoutes(Control& agent) {
  return std::make_unique<TableRoutes>(agent);
}

}  // namespace edge::api
