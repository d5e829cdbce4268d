#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "core/value_json.h"
#include "edge-agent/config/site.h"

namespace edge::history {

struct Query {
  /// A SELECT, or rules of which the last is shown. One that has the name of a rule of the site
  /// takes its place.
  std::string text;
  /// In UTC. The rows that are given became known from `since` up to and with `until`.
  Time since = kLongAgo;
  Time until = kNever;
  /// Ends it early, even while it finds no row.
  std::stop_token stop{};
};

struct Coverage {
  /// In UTC, how far back the journal goes; nothing when it is empty.
  std::optional<Time> oldest;
  /// Parts of it that were damaged, or removed while they were being read.
  std::int64_t lost_parts = 0;
  /// False when it no longer says what the tables held.
  bool has_tables = true;
};

/// Runs a query beside the site's rules over its journal, whether or not the agent is running, on
/// any thread. Nothing is published, and the query itself can name no file. Each row is a recording
/// line; `on_row` gives false when it has had enough. Throws Error.
Coverage runQuery(const Site& site, const Query& query,
                  const std::function<bool(const Json& row)>& on_row);

}  // namespace edge::history
