#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/settings.h"
#include "core/time.h"
#include "readers/link/endpoint.h"
#include "readers/llrp/capabilities.h"

namespace edge::readers::llrp {

/// Hubs and gateways reach about fifty. This many still fit in one ROSpec.
inline constexpr std::uint16_t kHighestAntenna = 512;

/// A `[readers.NAME]` table whose driver is "llrp". docs/llrp.md gives the reasons for defaults.
struct Options {
  link::Endpoint endpoint;
  /// Empty for all.
  std::vector<std::uint16_t> antennas;
  /// In hundredths of a dBm, by antenna. Under kEvery when all have the same.
  std::map<std::uint16_t, std::int16_t> powers;
  std::optional<std::uint8_t> session;
  std::optional<std::uint16_t> mode;
  std::optional<std::uint16_t> channel;
  std::uint16_t population = 32;
  bool extensions = true;
  bool tid = false;
  Duration keepalive = 250ms;
  Duration timeout = 10s;

  /// Throws Error.
  static Options parse(const Setting& table);

  bool usesAntenna(std::uint16_t antenna) const;

  /// What is asked for that this reader says it cannot do, if anything.
  std::optional<std::string> conflictWith(const Capabilities& reader) const;
};

}  // namespace edge::readers::llrp
