#pragma once

#include "readers/driver.h"

namespace edge::readers::r2000 {

/// For `driver = "r2000"`. See docs/r2000.md.
std::unique_ptr<Driver> makeR2000Driver(const Setting& table, ReaderId id, Counters& counters);

}  // namespace edge::readers::r2000
