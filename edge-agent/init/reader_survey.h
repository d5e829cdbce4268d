#pragma once

#include <stop_token>
#include <string>

#include "edge-agent/init/starter_site.h"

namespace edge::init {

/// Asks the LLRP reader at `address` for its model and its connected antennas. Throws Error when it
/// cannot be reached, has no antenna, or `stop` comes first.
StarterReader surveyReader(const std::string& address, const std::stop_token& stop);

}  // namespace edge::init
