#pragma once

#include "edge-agent/csv/times.h"
#include "edge-agent/exports/options.h"

namespace edge::exports {

/// What `--dates`, `--time-zone` and `--start` say. `usual` is the zone when they name none. Throws
/// Error, naming the option.
csv::TimeRules timeRulesOf(const Options& options, const Calendar& usual);

}  // namespace edge::exports
