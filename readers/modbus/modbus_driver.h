#pragma once

#include "readers/driver.h"

namespace edge::readers::modbus {

/// Polls the units on one Modbus TCP connection or RTU line. See makeDriver().
std::unique_ptr<Driver> makeModbusDriver(const Setting& table, ReaderId id, Counters& counters);

}  // namespace edge::readers::modbus
