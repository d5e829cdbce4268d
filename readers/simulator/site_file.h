#pragma once

#include <span>
#include <string>

#include "readers/simulator/layout.h"

namespace edge::readers::simulator {

/// The site file that an installer would write for `layout`: what is wired where, and no tuning.
/// With an address for each station it has `[readers]` too.
std::string siteFile(const Layout& layout, std::span<const std::string> addresses = {});

}  // namespace edge::readers::simulator
