#pragma once

#include "readers/driver.h"

namespace edge::readers::llrp {

/// Dials a reader that speaks LLRP 1.0.1 over TCP. See makeDriver().
std::unique_ptr<Driver> makeLlrpDriver(const Setting& table, ReaderId id, Counters& counters);

}  // namespace edge::readers::llrp
