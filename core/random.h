#pragma once

#include <cstdint>

namespace edge {

/// Spreads every bit of `word` over the result (the finaliser of SplitMix64).
constexpr std::uint64_t mixBits(std::uint64_t word) {
  word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9;
  word = (word ^ (word >> 27)) * 0x94D049BB133111EB;
  return word ^ (word >> 31);
}

/// SplitMix64. Unlike the standard distributions, it gives the same draws on every platform.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() { return mixBits(state_ += 0x9E3779B97F4A7C15); }

  /// From 0 to `limit` - 1.
  std::uint32_t below(std::uint64_t limit) { return static_cast<std::uint32_t>(next() % limit); }

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(next() >> 11) * 0x1p-53;
  }

  bool chance(double probability) { return between(0, 1) < probability; }

 private:
  std::uint64_t state_;
};

}  // namespace edge
