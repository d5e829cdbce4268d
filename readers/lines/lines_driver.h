#pragma once

#include "readers/driver.h"

namespace edge::readers::lines {

/// For `driver = "lines"`. See docs/lines.md.
std::unique_ptr<Driver> makeLinesDriver(const Setting& table, ReaderId id, Counters& counters);

}  // namespace edge::readers::lines
