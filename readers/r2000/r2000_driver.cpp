#include "readers/r2000/r2000_driver.h"

#include "readers/polled/polled_driver.h"
#include "readers/r2000/protocol.h"

namespace edge::readers::r2000 {

std::unique_ptr<Driver> makeR2000Driver(const Setting& table, ReaderId id, Counters& counters) {
  table.allowOnly({"unit"},
                  {polled::Options::kKeys, link::kNetworkKeys, net::SerialSettings::kKeys});
  return polled::makePolledDriver(
      table, id, counters, {.baud = 115'200}, {.antennas = 4, .inputs = 2, .most_dbm = 33},
      [unit = polled::parseUnit(table)](const polled::Options& options) {
        return std::make_unique<Protocol>(options, unit);
      });
}

}  // namespace edge::readers::r2000
