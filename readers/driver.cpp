#include "readers/driver.h"

#include <fmt/format.h>

#include <array>

#include "readers/llrp/llrp_driver.h"

namespace edge::readers {
namespace {

struct DriverEntry {
  std::string_view name;
  std::unique_ptr<Driver> (*make)(const Setting& table, ReaderId id, Counters& counters);
};

constexpr std::array kDrivers{
    DriverEntry{"llrp", llrp::makeLlrpDriver},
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
