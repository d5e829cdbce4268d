#pragma once

#include <optional>
#include <string>

#include "core/counters.h"
#include "core/value_json.h"
#include "edge-agent/live/intake.h"
#include "edge-agent/pipeline/pipeline.h"
#include "edge-agent/tier/inlet.h"
#include "store/health.h"
#include "transport/delivery.h"

namespace edge {

struct StatusSources {
  const Site& site;
  const std::string& run_id;
  Time started;
  /// Calendar::ahead() at the start.
  Duration ahead_at_start;
  /// Why the last reload failed, if it did.
  std::optional<std::string> reload_error;
  const Pipeline& pipeline;
  const Intake& intake;
  const transport::Delivery& delivery;
  store::Health store;
  const Counters& counters;
  /// Null but on a site server.
  const tier::Inlet* inlet = nullptr;
};

/// The `status` message, but for its `state`. It changes only when something has happened.
Json statusJson(const StatusSources& agent);

/// What matters most in that message, for `systemctl status`.
std::string statusLine(const Json& status);

}  // namespace edge
