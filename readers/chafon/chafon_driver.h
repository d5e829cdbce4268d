#pragma once

#include "readers/driver.h"

namespace edge::readers::chafon {

/// For `driver = "chafon"`. See docs/chafon.md.
std::unique_ptr<Driver> makeChafonDriver(const Setting& table, ReaderId id, Counters& counters);

}  // namespace edge::readers::chafon
