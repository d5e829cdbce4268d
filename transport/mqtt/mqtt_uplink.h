#pragma once

#include <memory>

#include "transport/uplink.h"

namespace edge::transport {

/// `type = "mqtt"`: publishes to a broker, and takes commands for tables from it.
std::unique_ptr<Uplink> makeMqttUplink(const Setting& table, const Uplink::Context& context);

}  // namespace edge::transport
