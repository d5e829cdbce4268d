#include "readers/driver.h"

#include <fmt/format.h>

#include <array>

#include "readers/chafon/chafon_driver.h"
#include "readers/impinj/impinj_driver.h"
#include "readers/json/json_driver.h"
#include "readers/lines/lines_driver.h"
#include "readers/llrp/llrp_driver.h"
#include "readers/modbus/modbus_driver.h"
#include "readers/r200/r200_driver.h"
#include "readers/r2000/r2000_driver.h"
#include "readers/zebra/zebra_driver.h"

namespace edge::readers {
namespace {

struct DriverEntry {
  std::string_view name;
  std::unique_ptr<Driver> (*make)(const Setting& table, ReaderId id, Counters& counters);
};

constexpr std::array kDrivers{
    DriverEntry{"llrp", llrp::makeLlrpDriver},
    DriverEntry{"chafon", chafon::makeChafonDriver},
    DriverEntry{"r200", r200::makeR200Driver},
    DriverEntry{"r2000", r2000::makeR2000Driver},
    DriverEntry{"lines", lines::makeLinesDriver},
    DriverEntry{"impinj", impinj::makeImpinjDriver},
    DriverEntry{"zebra", zebra::makeZebraDriver},
    DriverEntry{"json", json::makeJsonDriver},
    DriverEntry{"modbus", modbus::makeModbusDriver},
};

}  // namespace

std::unique_ptr<Driver> makeDriver(const Setting& table, ReaderId id, Counters& counters) {
  const Setting key = table["driver"];
  const std::string wanted = key.text();
  std::vector<std::string_view> names;
  for (const DriverEntry& entry : kDrivers) {
    if (entry.name == wanted) return entry.make(table, id, counters);
    names.push_back(entry.name);
  }
  key.fail(fmt::format("there is no driver {} (there is: {}){}", quote(wanted),
                       fmt::join(names, ", "), didYouMean(wanted, names)));
}

}  // namespace edge::readers
