#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/observation.h"

/// Signal strength in decibels and as linear power. It is all plain arithmetic, because the
/// logarithms of two C libraries differ in their last bit, and so might a verdict.
namespace edge::cleaning {

/// What a read counts as when its reader reports no strength: that of an ordinary good read.
inline constexpr std::int16_t kNominalCentiDbm = -5500;

inline std::int16_t centiDbmOf(const Read& read) {
  return read.centi_dbm.value_or(kNominalCentiDbm);
}

/// In milliwatts, to a quarter of a decibel.
inline float powerOf(std::int16_t centi_dbm) {
  constexpr int kWeakest = -12000;
  constexpr int kStrongest = 12800;  // Some readers report a positive scale of their own.
  constexpr int kStep = 25;
  static constexpr auto kPowers = [] {
    std::array<float, (kStrongest - kWeakest) / kStep + 1> powers{};
    double power = 1e-12;
    for (float& entry : powers) {
      entry = static_cast<float>(power);
      power *= 1.0592537251772889;  // 10^(0.25 / 10)
    }
    return powers;
  }();
  return kPowers[(std::clamp<int>(centi_dbm, kWeakest, kStrongest) - kWeakest) / kStep];
}

/// Of a positive ratio of powers, to a thousandth of a decibel.
inline float decibelsOf(double ratio) {
  int exponent = 0;
  const double fraction = std::frexp(ratio, &exponent);
  const double x = (fraction - 1) / (fraction + 1);
  const double logarithm = 2 * x * (1 + x * x * (1.0 / 3 + x * x / 5));
  return static_cast<float>(3.0103 * exponent + 4.342945 * logarithm);
}

}  // namespace edge::cleaning
