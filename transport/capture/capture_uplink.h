#pragma once

#include <memory>

#include "transport/uplink.h"

namespace edge::transport {

/// `type = "epcis"`: captures EPCIS events into a repository through EPCIS 2.0's REST binding.
std::unique_ptr<Uplink> makeCaptureUplink(const Setting& table, const Uplink::Context& context);

}  // namespace edge::transport
