#pragma once

#include <cstddef>
#include <span>

#include "core/value.h"

namespace edge::rules {

/// The bytes that one holder of state has, and may have. Its holder checks it after growing.
struct Budget {
  std::size_t used = 0;
  std::size_t limit = 0;

  bool exceeded() const { return used > limit; }
};

/// What the allocator adds to each block.
inline constexpr std::size_t kBlockOverhead = 16;

/// For a value that isShared().
std::size_t weightOfShared(const Value& value);

/// The bytes that a value keeps alive besides its own sixteen, as if it shared them with no other.
inline std::size_t weightOf(const Value& value) {
  return value.isShared() ? weightOfShared(value) : 0;
}

inline std::size_t weightOf(std::span<const Value> values) {
  std::size_t total = 0;
  for (const Value& value : values) total += weightOf(value);
  return total;
}

}  // namespace edge::rules
