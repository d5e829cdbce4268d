#pragma once

#include <memory>

#include "transport/uplink.h"

namespace edge::transport {

/// `type = "mqtt"`: connects to a broker again and again, for as long as the agent runs.
std::unique_ptr<Uplink> makeMqttUplink(const Setting& table, const Uplink::Context& context);

}  // namespace edge::transport
