#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "edge-agent/config/site.h"
#include "edge-agent/pipeline/pipeline.h"

namespace edge {

struct SiteReport {
  /// Each as `file:line:column: what`.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  std::size_t rules = 0;
};

/// Sets up all that `run` would, on the side: it touches no reader, store or broker. Throws Error.
SiteReport checkSite(const Site& site);

/// What an uplink's `rules` may name.
std::vector<std::string> publishedNames(const Site& site, const rules::Engine& engine);

}  // namespace edge
