#pragma once

#include <string>

#include "edge-agent/live/control.h"

namespace edge::api {

/// The agent's status, counters, rules and tables in Prometheus's text format.
std::string prometheusMetrics(Control& agent);

}  // namespace edge::api
