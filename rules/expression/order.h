#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "core/value.h"

namespace edge::rules {

/// A set of the ways in which a comparison can come out.
using Outcomes = std::uint8_t;
inline constexpr Outcomes kLess = 1;
inline constexpr Outcomes kEqual = 2;
inline constexpr Outcomes kGreater = 4;
inline constexpr Outcomes kUnequal = kLess | kGreater;

/// By the Outcomes that make each true.
inline constexpr std::array<std::string_view, 7> kComparisonSymbols{
    "", "<", "=", "<=", ">", "<>", ">="};

/// Those of the same comparison with its sides swapped.
constexpr Outcomes mirrored(Outcomes outcomes) {
  return static_cast<Outcomes>((outcomes & kEqual) | (outcomes & kLess) << 2 | outcomes >> 2);
}

constexpr bool hasOrder(Kind kind) { return kind != Kind::kList && kind != Kind::kObject; }

template <typename Number>
constexpr Outcomes outcomeOf(Number left, Number right) {
  return static_cast<Outcomes>(1 << ((left >= right) + (left > right)));
}

inline Outcomes compareText(const Value& left, const Value& right) {
  const std::string_view one = left.text();
  const std::string_view other = right.text();
  if (left.isShared() || right.isShared()) return outcomeOf(one.compare(other), 0);
  // Short text is padded with zeros, so its first eight bytes nearly always settle it.
  const auto head = [](std::string_view text) {
    std::uint64_t word = 0;
    std::memcpy(&word, text.data(), sizeof word);
    return __builtin_bswap64(word);
  };
  if (head(one) != head(other)) return outcomeOf(head(one), head(other));
  return left.hasSameBits(right) ? kEqual : outcomeOf(one.compare(other), 0);
}

/// For two values of one kind that has an order.
inline Outcomes compare(const Value& left, const Value& right) {
  if (left.kind() == Kind::kReal) return outcomeOf(left.real(), right.real());
  if (left.kind() == Kind::kText) return compareText(left, right);
  if (left.kind() == Kind::kEpc) return outcomeOf(Epc::compare(left.epc(), right.epc()), 0);
  return outcomeOf(left.integer(), right.integer());
}

/// For two values of one kind, neither NULL.
inline bool satisfies(const Value& left, Outcomes wanted, const Value& right) {
  if (wanted == kEqual) return left == right;
  if (wanted == kUnequal) return !(left == right);
  return (compare(left, right) & wanted) != 0;
}

}  // namespace edge::rules
