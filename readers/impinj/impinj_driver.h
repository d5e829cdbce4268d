#pragma once

#include "readers/driver.h"
#include "readers/messages/decoder.h"

/// The JSON of the Impinj R700's IoT device interface.
namespace edge::readers::impinj {

std::unique_ptr<Driver> makeImpinjDriver(const Setting& table, ReaderId id, Counters& counters);

/// Reads the key `hostname`.
std::unique_ptr<messages::Decoder> makeImpinjDecoder(const Setting& table);

}  // namespace edge::readers::impinj
