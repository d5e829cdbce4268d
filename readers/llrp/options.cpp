#include "readers/llrp/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace edge::readers::llrp {
namespace {

std::uint16_t smallNumber(const Setting& setting, std::uint16_t least, std::uint16_t most) {
  return static_cast<std::uint16_t>(setting.integer(least, most));
}

std::int16_t parsePower(const Setting& setting) {
  return static_cast<std::int16_t>(std::lround(setting.number(-30, 40) * 100));
}

void parsePowers(const Setting& setting, Options& options) {
  if (!setting.isTable()) {
    options.powers[kEvery] = parsePower(setting);
    return;
  }
  for (const Setting& entry : setting.entries()) {
    std::uint16_t antenna = 0;
    const std::string& key = entry.name();
    std::from_chars(key.data(), key.data() + key.size(), antenna);
    if (antenna < 1 || antenna > kHighestAntenna || fmt::to_string(antenna) != key) {
      entry.fail("the key must be an antenna's number, as in { 1 = 30, 2 = 24.5 }");
    }
    if (!options.usesAntenna(antenna)) entry.fail("this antenna is not listed in 'antennas'");
    options.powers[antenna] = parsePower(entry);
  }
}

}  // namespace

Options Options::parse(const Setting& table) {
  table.allowOnly({"driver", "antennas", "power_dbm", "session", "mode", "channel", "population",
                   "extensions", "tid", "keepalive", "timeout"},
                  {link::kNetworkKeys});
  Options options;
  options.endpoint = link::parseEndpoint(table, {.port = kPlainPort, .tls_port = kTlsPort});
  for (const Setting& item : table["antennas"].items()) {
    const std::uint16_t antenna = smallNumber(item, 1, kHighestAntenna);
    if (std::ranges::count(options.antennas, antenna) > 0) item.fail("an antenna is listed twice");
    options.antennas.push_back(antenna);
  }
  if (const auto given = table["antennas"]; given && options.antennas.empty()) {
    given.fail("list at least one antenna, or leave the key out to use all");
  }
  if (const auto given = table["power_dbm"]) parsePowers(given, options);
  if (const auto given = table["session"]) {
    options.session = static_cast<std::uint8_t>(given.integer(0, 3));
  }
  if (const auto given = table["mode"]) options.mode = smallNumber(given, 0, UINT16_MAX);
  if (const auto given = table["channel"]) options.channel = smallNumber(given, 1, UINT16_MAX);
  if (const auto given = table["population"])
    options.population = smallNumber(given, 1, UINT16_MAX);
  if (const auto given = table["extensions"]) options.extensions = given.boolean();
  if (const auto given = table["tid"]) options.tid = given.boolean();
  if (options.tid && !options.extensions) table["tid"].fail("it needs 'extensions' to be true");

  if (const auto given = table["keepalive"]) options.keepalive = given.duration(50ms, 1min);
  // A ping goes out after one and a half periods, and its answer needs time too.
  const Duration shortest_timeout = 3 * options.keepalive;
  options.timeout = std::max(options.timeout, shortest_timeout);
  if (const auto given = table["timeout"]) options.timeout = given.duration(shortest_timeout, 1h);
  return options;
}

bool Options::usesAntenna(std::uint16_t antenna) const {
  return antennas.empty() || std::ranges::count(antennas, antenna) > 0;
}

std::optional<std::string> Options::conflictWith(const Capabilities& reader) const {
  std::uint16_t highest = powers.empty() ? kEvery : powers.rbegin()->first;
  for (const std::uint16_t antenna : antennas) highest = std::max(highest, antenna);
  if (reader.antennas > 0 && highest > reader.antennas) {
    return fmt::format("there is no antenna {}; this reader has {}", highest, reader.antennas);
  }
  for (const auto& [antenna, power] : powers) {
    if (reader.powers.empty()) break;
    if (power < reader.powers.begin()->first || power > reader.powers.rbegin()->first) {
      return fmt::format("power_dbm = {} is outside this reader's range of {}", power / 100.0,
                         reader.powerRange());
    }
  }
  if (mode && !reader.modes.empty() && std::ranges::count(reader.modes, *mode) == 0) {
    return fmt::format("mode = {} is not among this reader's modes: {}", *mode,
                       fmt::join(reader.modes, ", "));
  }
  if (channel && reader.hops)
    return "'channel' cannot be set: this reader hops, as its region asks";
  if (channel && !reader.channels_khz.empty() && *channel > reader.channels_khz.size()) {
    return fmt::format("there is no channel {}; this reader has {}", *channel,
                       reader.channels_khz.size());
  }
  return std::nullopt;
}

}  // namespace edge::readers::llrp
