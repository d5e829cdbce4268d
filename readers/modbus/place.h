#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/settings.h"

namespace edge::readers::modbus {

/// The four tables of a unit, in the order of the function codes that read them.
enum class Table : std::uint8_t { kCoil, kDiscreteInput, kHoldingRegister, kInputRegister };

constexpr bool holdsBits(Table table) { return table <= Table::kDiscreteInput; }

/// The count of addresses in a table.
inline constexpr int kTableSize = 65536;

/// One bit or register on a bus.
struct Place {
  /// For Setting::allowOnly().
  static constexpr std::array<std::string_view, 5> kKeys{"unit_id", "reference", "table", "address",
                                                         "number"};

  /// Manuals count from 0 or from 1, so each way has its own key, and a number that looks like the
  /// other kind is refused. Throws Error.
  static Place from(const Setting& point, std::uint8_t unit);

  /// In both countings: "unit 1, holding register 40003 (address 2)".
  std::string text() const;

  auto operator<=>(const Place&) const = default;

  std::uint8_t unit = 1;
  Table table = Table::kHoldingRegister;
  /// As on the wire, from 0.
  int address = 0;
};

}  // namespace edge::readers::modbus
