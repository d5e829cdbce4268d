#include "readers/messages/read_fields.h"

#include <cmath>
#include <utility>

#include "core/text.h"
#include "readers/messages/document.h"

namespace edge::readers::messages {
namespace {

std::optional<std::vector<std::uint8_t>> tagMemoryOf(std::string_view hex) {
  if (hex.empty() || hex.size() * 4 > Epc::kMostBits) return {};
  return fromHex(hex);
}

}  // namespace

std::optional<Epc> epcOfHex(std::string_view hex) {
  const auto bytes = tagMemoryOf(hex);
  if (!bytes) return {};
  return Epc::fromBytes(*bytes);
}

Value tidOfHex(std::string_view hex) {
  const auto bytes = tagMemoryOf(hex);
  return bytes ? Value::ofText(toHex(*bytes)) : Value();
}

std::optional<std::uint16_t> pcOfHex(std::string_view hex) {
  const auto bytes = tagMemoryOf(hex);
  if (!bytes || bytes->size() != 2) return {};
  return static_cast<std::uint16_t>(bytes->front() << 8 | bytes->back());
}

std::optional<std::int16_t> centiDbmOf(std::optional<double> dbm) {
  if (!dbm || std::abs(*dbm) > 300) return {};
  return static_cast<std::int16_t>(std::lround(*dbm * 100));
}

std::optional<std::uint16_t> centiDegreesOf(std::optional<double> degrees) {
  if (!degrees || std::abs(*degrees) > 360) return {};
  return static_cast<std::uint16_t>((std::lround(*degrees * 100) + 36000) % 36000);
}

std::optional<std::uint32_t> frequencyOf(std::optional<double> kilohertz) {
  if (!kilohertz || *kilohertz < 1 || *kilohertz > 1e7) return {};
  return static_cast<std::uint32_t>(std::lround(*kilohertz));
}

std::optional<std::uint16_t> antennaOf(const Value& given, bool& warned, Batch& batch) {
  if (given.isNull() && !std::exchange(warned, true)) {
    batch.add(kUnstamped, Remark{"its reads name no antenna, so all count as antenna 1's"});
  }
  const auto antenna = given.isNull() ? 1 : smallNumberOf(given);
  if (!antenna) batch.drop("malformed", "dropped a read with the antenna " + describeValue(given));
  return antenna;
}

}  // namespace edge::readers::messages
