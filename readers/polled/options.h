#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/settings.h"

namespace edge::readers::polled {

/// What a family has at most.
struct Equipment {
  std::uint16_t antennas;
  std::uint16_t inputs;
  int most_dbm;
};

/// The keys that the polled families share. docs/readers.md describes them.
struct Options {
  static constexpr std::array<std::string_view, 6> kKeys{"driver", "antennas", "power_dbm",
                                                         "inputs", "interval", "timeout"};

  /// Throws Error.
  static Options parse(const Setting& table, const Equipment& equipment);

  std::vector<std::uint16_t> antennas{1};
  std::vector<std::uint16_t> inputs;
  std::optional<int> power_dbm;
  /// The least time from the start of one round to that of the next.
  Duration interval = 20ms;
  Duration timeout = 5s;
};

/// The key `unit`: the reader's address on its line. Every reader answers to the default, 255.
std::uint8_t parseUnit(const Setting& table);

}  // namespace edge::readers::polled
