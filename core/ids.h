#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace edge {

/// Dense numbers that stand for names on the hot path.
enum class ReaderId : std::uint16_t {};
enum class StreamId : std::uint32_t {};
/// A zone or a portal.
enum class PlaceId : std::uint16_t { kNowhere = 0xFFFF };

template <typename Id>
  requires std::is_enum_v<Id>
constexpr std::size_t indexOf(Id id) {
  return static_cast<std::size_t>(id);
}

}  // namespace edge
