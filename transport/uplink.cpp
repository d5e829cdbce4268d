#include "transport/uplink.h"

#include <fmt/core.h>

#include "transport/capture/capture_uplink.h"
#include "transport/file/file_uplink.h"
#include "transport/mqtt/mqtt_uplink.h"

namespace edge::transport {

std::unique_ptr<Uplink> makeUplink(const Setting& table, const Uplink::Context& context) {
  constexpr std::array kMakers{makeMqttUplink, makeCaptureUplink, makeFileUplink};
  const auto make = kMakers.at(table["type"].choice({"mqtt", "epcis", "file"}));
  for (const char* secret : {"password", "token"}) {
    if (!table[secret]) continue;
    table[secret].fail(
        fmt::format("does not belong in the site file; use {0}_file or {0}_env", secret));
  }
  return make(table, context);
}

}  // namespace edge::transport
