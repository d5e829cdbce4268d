#pragma once

#include "readers/driver.h"
#include "readers/messages/decoder.h"

/// The JSON of Zebra's IoT Connector for fixed readers: tag data and management events.
namespace edge::readers::zebra {

std::unique_ptr<Driver> makeZebraDriver(const Setting& table, ReaderId id, Counters& counters);

/// Reads the key `mac`.
std::unique_ptr<messages::Decoder> makeZebraDecoder(const Setting& table);

}  // namespace edge::readers::zebra
