#include "edge-agent/api/server.h"

#include <nlohmann/json.hpp>

#include "edge-agent/api/parts.h"
#include "edge-agent/embedded_files.h"

namespace edge {

EmbeddedFiles apiFiles();

namespace api {
namespace {

Route openApiRoute(const std::vector<std::unique_ptr<Extension>>& extensions) {
  return {"GET", "/api/v1/openapi.json", Access::kPublic, [&extensions](const Request&) {
            Json file = Json::parse(apiFiles().front().bytes);
            for (const auto& extension : extensions) {
              const Json part = Json::parse(extension->openApi());
              for (const char* key : {"paths", "components"}) {
                if (part.contains(key)) file[key].merge_patch(part[key]);
              }
            }
            return jsonResponse(file);
          }};
}

}  // namespace

Server::Server(Control& agent, std::vector<ExtensionMaker> further)
    : agent_(agent),
      makers_{makeStatusRoutes, makeStreamRoutes, makeTableRoutes, makeRuleRoutes, makeQueryRoute} {
  makers_.insert(makers_.end(), further.begin(), further.end());
}

void Server::open() {
  std::vector<Route> routes{openApiRoute(extensions_)};
  for (const ExtensionMaker& make : makers_) {
    Extension& extension = *extensions_.emplace_back(make(agent_));
    for (Route& route : extension.routes()) routes.push_back(std::move(route));
    if (Observer* observer = extension.observer()) observers_.push_back(observer);
  }
  listener_.emplace(std::move(routes), agent_.counters());
}

void Server::onSetUp(const Site& site, Pipeline& pipeline) {
  if (!listener_ && site.http) open();
  if (!listener_) return;
  for (Observer* observer : observers_) observer->onSetUp(site, pipeline);
  const Setting table = site.settings["http"];
  if (!served_ || !served_->saysTheSameAs(table)) listener_->switchTo(site.http);
  served_ = table;
}

void Server::onReads(std::span<const Read> reads) {
  for (Observer* observer : observers_) observer->onReads(reads);
}

void Server::onMessage(Time time, const Message& message) {
  for (Observer* observer : observers_) observer->onMessage(time, message);
}

void Server::onOutput(Time time, const OutputChange& change) {
  for (Observer* observer : observers_) observer->onOutput(time, change);
}

}  // namespace api
}  // namespace edge
