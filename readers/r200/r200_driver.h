#pragma once

#include "readers/driver.h"

namespace edge::readers::r200 {

/// For `driver = "r200"`. See docs/r200.md.
std::unique_ptr<Driver> makeR200Driver(const Setting& table, ReaderId id, Counters& counters);

}  // namespace edge::readers::r200
