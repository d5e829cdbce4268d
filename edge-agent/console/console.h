#pragma once

#include <memory>

#include "edge-agent/api/extension.h"

namespace edge::console {

/// The web console: the files of pages/ at `/`, and what only they need under /api/v1/console/.
std::unique_ptr<api::Extension> make(Control& control);

}  // namespace edge::console
