#pragma once

#include <functional>

#include "edge-agent/api/route.h"
#include "edge-agent/console/watcher.h"

/// The answers to the console's requests, which openapi.json describes. Each runs on a connection's
/// thread, and does only a bounded piece of work at a time on the pipeline's.
namespace edge::console {

/// Where a view finds its facts.
struct Sources {
  Control& control;
  /// Only inside Control::inspect().
  const Watcher& watcher;

  /// Runs `view` on the pipeline's thread.
  Json look(const std::function<Json(const Pipeline&)>& view) const;
};

using View = Json (*)(const Sources&, const api::Request&);

// site_views.cpp
Json overviewView(const Sources& sources, const api::Request& request);
Json sensorsView(const Sources& sources, const api::Request& request);

// portal_views.cpp
Json portalsView(const Sources& sources, const api::Request& request);
Json loadsView(const Sources& sources, const api::Request& request);
Json loadView(const Sources& sources, const api::Request& request);
Json leftOutView(const Sources& sources, const api::Request& request);
Json verdictView(const Sources& sources, const api::Request& request);

// tag_views.cpp
Json zonesView(const Sources& sources, const api::Request& request);
Json zoneView(const Sources& sources, const api::Request& request);
Json searchView(const Sources& sources, const api::Request& request);
Json tagView(const Sources& sources, const api::Request& request);
Json historyView(const Sources& sources, const api::Request& request);

}  // namespace edge::console
