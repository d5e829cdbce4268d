#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

#include "core/counters.h"
#include "edge-agent/api/route.h"
#include "edge-agent/config/http_settings.h"

namespace edge::api {

/// Keeps a port open as the latest settings say, on a thread of its own. When it cannot, it logs
/// why and keeps trying: the agent's main job does not depend on it, and at boot an address may
/// come late.
class Listener {
 public:
  Listener(std::vector<Route> routes, Counters& counters);

  /// Closes all connections, and serves with these settings, if any. It does not wait.
  void switchTo(std::optional<HttpSettings> settings);

 private:
  void run(const std::stop_token& stop);
  void serveUntilSwitched(const HttpSettings& settings, const std::stop_token& stop);

  std::vector<Route> routes_;
  Counters& counters_;
  std::mutex mutex_;
  std::condition_variable_any bell_;
  std::optional<HttpSettings> wanted_;
  bool switched_ = false;
  std::jthread thread_;
};

}  // namespace edge::api
