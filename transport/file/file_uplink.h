#pragma once

#include <memory>

#include "transport/uplink.h"

namespace edge::transport {

/// `type = "file"`: writes messages as JSON Lines to a bounded series of files.
std::unique_ptr<Uplink> makeFileUplink(const Setting& table, const Uplink::Context& context);

}  // namespace edge::transport
