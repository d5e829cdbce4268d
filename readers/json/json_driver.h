#pragma once

#include "readers/driver.h"
#include "readers/messages/decoder.h"

/// Any JSON, mapped by the site file to reads, inputs, sensor readings or a declared stream.
namespace edge::readers::json {

std::unique_ptr<Driver> makeJsonDriver(const Setting& table, ReaderId id, Counters& counters);

/// Reads the key `map`.
std::unique_ptr<messages::Decoder> makeJsonDecoder(const Setting& table);

}  // namespace edge::readers::json
