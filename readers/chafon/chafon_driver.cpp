#include "readers/chafon/chafon_driver.h"

#include "readers/chafon/protocol.h"
#include "readers/polled/polled_driver.h"

namespace edge::readers::chafon {

std::unique_ptr<Driver> makeChafonDriver(const Setting& table, ReaderId id, Counters& counters) {
  table.allowOnly({"unit", "dialect", "rssi_offset"},
                  {polled::Options::kKeys, link::kNetworkKeys, net::SerialSettings::kKeys});
  Settings settings{.unit = polled::parseUnit(table)};
  if (const Setting given = table["dialect"]) {
    settings.dialect = static_cast<Dialect>(given.choice({"reader18", "reader288"}));
  }
  if (const Setting given = table["rssi_offset"]) {
    settings.rssi_offset = static_cast<int>(given.integer(-255, 0));
  }
  return polled::makePolledDriver(table, id, counters, {.port = 6000, .baud = 57'600},
                                  {.antennas = 8, .inputs = 2, .most_dbm = 33},
                                  [settings](const polled::Options& options) {
                                    return std::make_unique<Protocol>(options, settings);
                                  });
}

}  // namespace edge::readers::chafon
