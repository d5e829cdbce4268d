#include "transport/uplink.h"

#include <array>

#include "transport/mqtt/mqtt_uplink.h"

namespace edge::transport {

std::unique_ptr<Uplink> makeUplink(const Setting& table, const Uplink::Context& context) {
  constexpr std::array kMakers{makeMqttUplink};
  return kMakers.at(table["type"].choice({"mqtt"}))(table, context);
}

}  // namespace edge::transport
