#pragma once

#include <string>
#include <vector>

#include "core/value_json.h"
#include "edge-agent/config/site.h"

namespace edge::api {

/// The devices of a status message, with the readers that it does not have yet, and without the
/// antennas that no zone or portal names: a reader reports its empty sockets too.
Json devicesThatMatter(const Json& status, const Site& site);

/// What an operator should look into, a line each.
std::vector<std::string> problemsIn(const Json& status, const Site& site);

}  // namespace edge::api
