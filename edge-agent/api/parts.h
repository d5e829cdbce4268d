#pragma once

#include <memory>

#include "edge-agent/api/extension.h"

/// The API's own extensions, a file each. openapi.json describes their routes.
namespace edge::api {

/// Health, status and metrics.
std::unique_ptr<Extension> makeStatusRoutes(Control& agent);
std::unique_ptr<Extension> makeStreamRoutes(Control& agent);
std::unique_ptr<Extension> makeTableRoutes(Control& agent);
std::unique_ptr<Extension> makeRuleRoutes(Control& agent);
std::unique_ptr<Extension> makeQueryRoute(Control& agent);

}  // namespace edge::api
