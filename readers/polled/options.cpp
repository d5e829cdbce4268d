#include "readers/polled/options.h"

#include <fmt/core.h>

#include <algorithm>

namespace edge::readers::polled {
namespace {

std::vector<std::uint16_t> parsePorts(const Setting& list, std::uint16_t highest) {
  std::vector<std::uint16_t> ports;
  for (const Setting& item : list.items()) {
    const auto port = static_cast<std::uint16_t>(item.integer(1, highest));
    if (std::ranges::count(ports, port) > 0) item.fail(fmt::format("{} is listed twice", port));
    ports.push_back(port);
  }
  return ports;
}

}  // namespace

Options Options::parse(const Setting& table, const Equipment& equipment) {
  Options options;
  if (const Setting given = table["antennas"]) {
    options.antennas = parsePorts(given, equipment.antennas);
    if (options.antennas.empty()) given.fail("list at least one antenna");
  }
  options.inputs = parsePorts(table["inputs"], equipment.inputs);
  if (const Setting given = table["power_dbm"]) {
    options.power_dbm = static_cast<int>(given.integer(0, equipment.most_dbm));
  }
  if (const Setting given = table["interval"]) options.interval = given.duration(0s, 1min);
  // Nothing is heard between rounds.
  options.timeout = std::max(options.timeout, 3 * options.interval);
  if (const Setting given = table["timeout"]) {
    options.timeout = given.duration(std::max<Duration>(500ms, 3 * options.interval), 1h);
  }
  return options;
}

std::uint8_t parseUnit(const Setting& table) {
  return static_cast<std::uint8_t>(table["unit"] ? table["unit"].integer(0, 255) : 255);
}

}  // namespace edge::readers::polled
