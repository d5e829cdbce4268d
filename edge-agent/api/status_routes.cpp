#include <nlohmann/json.hpp>

#include "core/clock.h"
#include "edge-agent/api/health.h"
#include "edge-agent/api/metrics.h"
#include "edge-agent/api/parts.h"

namespace edge::api {
namespace {

class StatusRoutes final : public Extension {
 public:
  explicit StatusRoutes(Control& agent) : agent_(agent) {}

  std::vector<Route> routes() override {
    return {{"GET", "/api/v1/health", Access::kRead, [this](const Request&) { return health(); }},
            {"GET", "/api/v1/status", Access::kRead, [this](const Request&) { return status(); }},
            {"GET", "/metrics", Access::kRead, [this](const Request&) { return metrics(); }}};
  }

 private:
  net::HttpResponse health() {
    const auto problems = problemsIn(agent_.status(), *agent_.site());
    return jsonResponse({{"state", problems.empty() ? "up" : "degraded"}, {"problems", problems}},
                        problems.empty() ? 200 : 503);
  }

  net::HttpResponse status() {
    Json status{{"state", "up"}, {"time", formatTime(currentUtc())}};
    status.update(agent_.status());
    const auto problems = problemsIn(status, *agent_.site());
    status["problems"] = problems;
    return jsonResponse(status);
  }

  net::HttpResponse metrics() {
    return {.headers = {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}},
            .body = prometheusMetrics(agent_)};
  }

  Control& agent_;
};

}  // namespace

std::unique_ptr<Extension> makeStatusRoutes(Control& agent) {
  return std::make_unique<StatusRoutes>(agent);
}

}  // namespace edge::api
