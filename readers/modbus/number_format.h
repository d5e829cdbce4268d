#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/settings.h"

namespace edge::readers::modbus {

/// How a sensor's value lies in its registers.
struct NumberFormat {
  enum class Type : std::uint8_t { kUnsigned, kSigned, kFloat };

  /// For Setting::allowOnly().
  static constexpr std::array<std::string_view, 5> kKeys{"type", "order", "scale", "offset",
                                                         "no_reading"};

  /// Throws Error.
  static NumberFormat from(const Setting& sensor);

  /// Takes `words` registers. Nothing for a value of `no_reading`, or one that is not finite.
  std::optional<double> decode(std::span<const std::uint16_t> registers) const;

  Type type = Type::kUnsigned;
  int words = 1;
  bool low_word_first = false;
  bool low_byte_first = false;
  double scale = 1;
  double offset = 0;
  /// The bits of each, most significant first.
  std::vector<std::uint64_t> no_reading;
};

}  // namespace edge::readers::modbus
