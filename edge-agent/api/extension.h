#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "edge-agent/api/route.h"
#include "edge-agent/live/control.h"

namespace edge::api {

/// A part of the HTTP interface. It is made when a site first has `[http]`, on the pipeline's
/// thread, and lives until both the server and the agent have stopped.
class Extension {
 public:
  virtual ~Extension() = default;

  /// Asked once.
  virtual std::vector<Route> routes() = 0;

  /// What it follows the agent with, if anything.
  virtual Observer* observer() { return nullptr; }

  /// A JSON object whose `paths` and `components` join those of the served OpenAPI file.
  virtual std::string_view openApi() const { return "{}"; }
};

/// It must make no call of the Control that waits.
using ExtensionMaker = std::function<std::unique_ptr<Extension>(Control&)>;

}  // namespace edge::api
