#include "readers/r200/r200_driver.h"

#include "readers/polled/polled_driver.h"
#include "readers/r200/protocol.h"

namespace edge::readers::r200 {

std::unique_ptr<Driver> makeR200Driver(const Setting& table, ReaderId id, Counters& counters) {
  table.allowOnly({"dialect"},
                  {polled::Options::kKeys, link::kNetworkKeys, net::SerialSettings::kKeys});
  std::optional<Dialect> dialect;
  if (const Setting given = table["dialect"]) {
    dialect = static_cast<Dialect>(given.choice({"r200", "m100"}));
  }
  return polled::makePolledDriver(table, id, counters, {.baud = 115'200},
                                  {.antennas = 1, .inputs = kPins, .most_dbm = 33},
                                  [dialect](const polled::Options& options) {
                                    return std::make_unique<Protocol>(options, dialect);
                                  });
}

}  // namespace edge::readers::r200
