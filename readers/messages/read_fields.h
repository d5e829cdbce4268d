#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/observation.h"
#include "readers/messages/decoder.h"

/// A Read's fields from a device's numbers and text. Each gives nothing for what no tag can have.
namespace edge::readers::messages {

std::optional<Epc> epcOfHex(std::string_view hex);
/// Upper-case text, or NULL.
Value tidOfHex(std::string_view hex);
std::optional<std::uint16_t> pcOfHex(std::string_view hex);

std::optional<std::int16_t> centiDbmOf(std::optional<double> dbm);
/// An angle below zero is turned into 0 to 360 degrees.
std::optional<std::uint16_t> centiDegreesOf(std::optional<double> degrees);
std::optional<std::uint32_t> frequencyOf(std::optional<double> kilohertz);

/// A reader that does not name the antenna is taken to have one, with a remark unless `warned`.
/// For a faulty number it notes the read as dropped.
std::optional<std::uint16_t> antennaOf(const Value& given, bool& warned, Batch& batch);

}  // namespace edge::readers::messages
